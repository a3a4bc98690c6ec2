#include "api/encoded_labels.hpp"

#include <fcntl.h>

#include "api/families.hpp"
#include "audio/source.hpp"
#include "pinna/stages.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace api {
namespace {

namespace fs = std::filesystem;

hub::Metadata option_labels(const TranscribeOptions& options) {
  const auto text = [](const auto& value) { return nlohmann::json(value).dump(); };
  return {{"language", options.language},
          {"vad", text(options.vad)},
          {"vad_threshold", text(options.vad_threshold)},
          {"channel", text(options.channel)},
          {"split_channels", text(options.split_channels)},
          {"itn", text(options.itn)}};
}

hub::Metadata source_labels(const Audio& audio) {
  const auto* path = std::get_if<fs::path>(&audio);
  if (path == nullptr) return {{"source", "-"}};
  std::error_code unknown;
  hub::Metadata labels{
      {"source", path->string()},
      {"source_path", weakly_canonical(absolute(*path, unknown), unknown).string()}};
  if (is_regular_file(*path, unknown)) {
    const auto changed = std::chrono::file_clock::to_sys(last_write_time(*path, unknown));
    labels["source_state"] = concat(file_size(*path, unknown), " bytes at ",
                                    changed.time_since_epoch() / std::chrono::milliseconds(1));
  }
  for (auto& [key, value] : labels) value = text::valid_utf8(value);
  return labels;
}

// One that was cut short, say by a copy, is worth nothing and may be replaced.
bool was_encoded_file(const fs::path& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);
  const std::string start = file.bytes_at(0, std::min<std::uint64_t>(file.size(), 256));
  return start.empty() || start.find("pinna-encoded") != std::string::npos;
}

}  // namespace

TranscribeOptions as_transcription(EncodeOptions options) {
  return {.language = std::move(options.language),
          .itn = options.itn,
          .vad = options.vad,
          .vad_threshold = options.vad_threshold,
          .channel = options.channel,
          .split_channels = options.split_channels,
          .on_progress = std::move(options.on_progress)};
}

EncodedLabels::EncodedLabels(const runner::Family& family, const std::string& model_name)
    : family_(family),
      model_name_(fs::is_directory(model_name)
                      ? fs::absolute(model_name).lexically_normal().string()
                      : model_name) {}

hub::Metadata EncodedLabels::identity() const {
  const bool has_weights = hub::has_weights(family_.folder());
  return identity_.get(has_weights, [&] {
    std::string described = read_config(family_.folder())
                                .root()
                                .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    const std::int64_t width = family_.output_shape(audio::kSampleRate)[1];
    for (std::int32_t token = 0; family_.is_ctc() && token < width; ++token) {
      described += family_.spelling(token) + '\n';
    }
    return hub::Metadata{
        {"model_config", hub::fingerprint(described)},
        {"model_encoder", has_weights ? family_.checkpoint().fingerprint(true) : ""},
        {"model_rest", has_weights ? family_.checkpoint().fingerprint(false) : ""}};
  });
}

// Weights that are not here cannot be compared, and are not used.
void EncodedLabels::check_model(const fs::path& path, hub::Metadata& labels) const {
  for (const auto& [key, value] : identity()) {
    if (value.empty() || labels[key] == value) continue;
    fail(ErrorCode::bad_model, path.string(), " was encoded by another model, ", labels["model"],
         ": its ", key == "model_config" ? "config is not that" : "weights are not those", " of ",
         model_name_);
  }
}

bool EncodedLabels::is_current(const Audio& audio, const fs::path& file,
                               const EncodeOptions& options) const {
  if (std::error_code unknown; !exists(file, unknown)) return false;
  hub::Metadata labels;
  try {
    labels = engine::EncodedFile(file).labels;
  } catch (const Error&) {
    if (was_encoded_file(file)) return false;
    fail(ErrorCode::io, file.string(), " is in the way: it is not from Pinna's encode stage");
  }
  check_model(file, labels);
  hub::Metadata source = source_labels(audio);
  const bool unchanged =
      !source["source_state"].empty() && source["source_state"] == labels["source_state"];
  const bool moved =
      unchanged &&
      fs::path(source["source_path"]).filename() == fs::path(labels["source_path"]).filename() &&
      !fs::exists(labels["source_path"]);
  if (!moved && source["source_path"] != labels["source_path"]) {
    fail(ErrorCode::io, file.string(), " is in the way: it holds another recording, ",
         labels["source_path"]);
  }
  return unchanged &&
         std::ranges::all_of(option_labels(as_transcription(options)), [&](const auto& option) {
           return labels[option.first] == option.second;
         });
}

std::unique_ptr<engine::EncodedWriter> EncodedLabels::writer(const Audio& audio,
                                                             const fs::path& file,
                                                             const EncodeOptions& options) const {
  std::ignore = is_current(audio, file, options);
  hub::Metadata labels = identity();
  labels["model"] = model_name_;
  labels.merge(source_labels(audio));
  labels.merge(option_labels(as_transcription(options)));
  return std::make_unique<engine::EncodedWriter>(file, std::move(labels),
                                                 family_.is_ctc() ? "emissions" : "states");
}

std::shared_ptr<const engine::EncodedFile> EncodedLabels::open(const fs::path& path,
                                                               TranscribeOptions& options) const {
  auto file = std::make_shared<engine::EncodedFile>(path);
  hub::Metadata& labels = file->labels;
  check_model(path, labels);
  const engine::WindowLimits limits = family_.window_limits();
  for (const auto& [excerpt, output, samples] : file->excerpts) {
    const auto length = static_cast<std::size_t>(excerpt.length());
    if (output && (length < limits.shortest || length > limits.longest ||
                   samples.has_value() != limits.may_stop_short ||
                   output->shape != family_.output_shape(excerpt.length()))) {
      fail(ErrorCode::bad_audio, path.string(),
           " is damaged: a window does not have this model's shape");
    }
  }

  hub::Metadata usual = option_labels({});
  for (const auto& [key, value] : option_labels(options)) {
    const bool is_free = key == "language" && !family_.prompts_encoder();
    if (is_free || value == usual[key] || value == labels[key]) continue;
    fail(ErrorCode::invalid_argument, path.string(), " was encoded with ", key, " = ", labels[key],
         ", which decoding cannot change");
  }
  if (options.language == "auto" && !options.language_per_window) {
    options.language = labels["language"];
  }
  options.split_channels = labels["split_channels"] == "true";
  return file;
}

}  // namespace api

EncodedInfo inspect_encoded(const std::filesystem::path& file) {
  engine::EncodedFile encoded(file);
  return {encoded.labels["source"], encoded.labels["source_path"], encoded.labels["model"],
          audio::seconds(encoded.samples)};
}

}  // namespace pinna
