#include "api/encoded_labels.hpp"

#include <fcntl.h>

#include "audio/source.hpp"
#include "hub/names.hpp"
#include "options/json.hpp"
#include "pinna/stages.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace api {
namespace {

namespace fs = std::filesystem;

hub::Metadata option_labels(const TranscribeOptions& options) {
  hub::Metadata labels;
  for (const auto& option : transcribe_option_table()) {
    if (option.affects != Affects::encoder) continue;
    const auto json = options::to_json(option.get(options));
    labels[std::string(option.name)] = json.is_string() ? json.get<std::string>() : json.dump();
  }
  return labels;
}

// Opens an encoded file. Options that were added after it was written get their defaults.
encoded::EncodedFile with_all_labels(const fs::path& path) {
  encoded::EncodedFile file(path);
  file.labels.merge(option_labels({}));
  return file;
}

std::string absolute_model_name(const std::string& model) {
  return hub::means_folder(model) ? fs::absolute(model).lexically_normal().string() : model;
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

// Recognises an empty or truncated encoded file, such as a partial copy, which is safe to replace.
bool was_encoded_file(const fs::path& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);
  const std::string start = file.bytes_at(0, std::min<std::uint64_t>(file.size(), 256));
  return start.empty() || start.find("pinna-encoded") != std::string::npos;
}

bool is_thinned(const inference::Model& model, const encoded::EncodedFile& file) {
  const hub::Shape full =
      model.output_shape(static_cast<std::int64_t>(model.capabilities().windows.longest));
  return std::ranges::any_of(file.excerpts, [&](const encoded::StoredExcerpt& each) {
    return each.output && each.output->shape != full;
  });
}

}  // namespace

EncodedLabels::EncodedLabels(const Backend& backend)
    : backend_(backend), model_name_(absolute_model_name(backend.options().model)) {}

// Weights that are not on disk have no fingerprint to compare, but are not used either.
void EncodedLabels::check_model(const fs::path& path, hub::Metadata& labels) const {
  if (labels.contains("model_tuning") && labels["model_tuning"] != backend_.tuning()) {
    fail(ErrorCode::bad_model, path.string(), " was encoded by another model, ", labels["model"],
         ": its settings are not those of ", model_name_);
  }
  for (const auto& [key, value] : backend_.fingerprints()) {
    if (value.empty() || labels[key] == value) continue;
    fail(ErrorCode::bad_model, path.string(), " was encoded by another model, ", labels["model"],
         ": its ", key == "model_config" ? "config is not that" : "weights are not those", " of ",
         model_name_);
  }
}

bool EncodedLabels::is_current(const Audio& audio, const fs::path& file,
                               const TranscribeOptions& options) const {
  if (std::error_code unknown; !exists(file, unknown)) return false;
  hub::Metadata labels;
  bool is_complete = false;
  bool lacks_frames = false;
  try {
    encoded::EncodedFile stored = with_all_labels(file);
    labels = std::move(stored.labels);
    is_complete = stored.report.gaps.empty();
    lacks_frames = backend_.options().full_frames && is_thinned(backend_.model(), stored);
  } catch (const Error&) {
    if (was_encoded_file(file)) return false;
    fail(ErrorCode::io, file.string(), " is in the way: it is not from Pinna's encode stage");
  }
  check_model(file, labels);
  hub::Metadata source = source_labels(audio);
  // Samples and pipes have no name by which to tell one recording from another.
  if (source["source"] == "-" && labels["source"] == "-" && is_complete)
    fail(ErrorCode::io, file.string(), " is in the way: it may hold another recording");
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
  return unchanged && is_complete && !lacks_frames &&
         std::ranges::all_of(option_labels(options), [&](const auto& option) {
           return labels[option.first] == option.second;
         });
}

std::unique_ptr<encoded::EncodedWriter> EncodedLabels::writer(
    const Audio& audio, const fs::path& file, const TranscribeOptions& options) const {
  std::ignore = is_current(audio, file, options);
  hub::Metadata labels = backend_.fingerprints();
  labels["model"] = model_name_;
  labels["model_tuning"] = backend_.tuning();
  labels.merge(source_labels(audio));
  labels.merge(option_labels(options));
  return std::make_unique<encoded::EncodedWriter>(
      file, std::move(labels),
      backend_.model().capabilities().gives_emissions ? "emissions" : "states");
}

std::shared_ptr<const encoded::EncodedFile> EncodedLabels::open(const fs::path& path,
                                                                TranscribeOptions& options) const {
  auto file = std::make_shared<encoded::EncodedFile>(with_all_labels(path));
  hub::Metadata& labels = file->labels;
  check_model(path, labels);
  const inference::Capabilities& model = backend_.model().capabilities();
  const bool can_encode = !backend_.fingerprints()["model_encoder"].empty();
  for (auto& [excerpt, output, samples] : file->excerpts) {
    if (!can_encode && !model.decodes_with_samples) samples.reset();
    const auto length = static_cast<std::size_t>(excerpt.length());
    if (output && (length < model.windows.shortest || length > model.windows.longest ||
                   (!samples && model.decodes_with_samples) ||
                   !backend_.model().is_output_shape(output->shape, excerpt.length()))) {
      fail(ErrorCode::bad_audio, path.string(),
           " is damaged: a window does not have this model's shape");
    }
  }

  hub::Metadata usual = option_labels({});
  for (const auto& [key, value] : option_labels(options)) {
    const bool is_free =
        key == "language" && model.language_choice != inference::LanguageChoice::encoder;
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
  auto encoded = with_errors([&] { return encoded::EncodedFile(file); });
  return {encoded.labels["source"], encoded.labels["source_path"], encoded.labels["model"],
          audio::seconds(encoded.samples), encoded.report.gaps.empty()};
}

}  // namespace pinna
