#include "encoded/encoded_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "audio/source.hpp"
#include "base/json.hpp"

namespace pinna::encoded {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "pinna-encoded";
constexpr const char* kVersion = "2";

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json window_json(const windowing::Excerpt& excerpt) {
  Json json{{"track", excerpt.track},
            {"begin", excerpt.begin},
            {"end", excerpt.end},
            {"spans", Json::array()},
            {"speech", Json::array()}};
  for (const windowing::Span& span : excerpt.spans)
    json["spans"].push_back({span.begin, span.length});
  for (const auto& run : excerpt.window.speech) {
    json["speech"].push_back({run.start, run.end, run.probability, run.is_doubtful});
  }
  return json;
}

void require_consistent(bool condition) {
  if (!condition) fail(ErrorCode::bad_audio, "its window index is inconsistent");
}

StoredExcerpt parse_window(const Json& json, const hub::Tensors& tensors, std::int64_t samples) {
  StoredExcerpt stored{
      {.track = json.at("track"), .begin = json.at("begin"), .end = json.at("end")}};
  windowing::Excerpt& excerpt = stored.excerpt;
  require_consistent(excerpt.begin >= 0 && excerpt.begin < excerpt.end && excerpt.end <= samples);
  std::int64_t position = excerpt.begin;
  for (const Json& pair : json.at("spans")) {
    const windowing::Span& span =
        excerpt.spans.emplace_back(windowing::Span{pair.at(0), pair.at(1)});
    require_consistent(span.begin >= position && span.length > 0 &&
                       span.length <= excerpt.end - span.begin);
    position = span.begin + span.length;
  }
  for (const Json& run : json.at("speech")) {
    excerpt.window.speech.push_back(
        {{run.at(0), run.at(1)}, run.at(2), run.size() > 3 && run[3].get<bool>()});
  }
  if (json.contains("output")) {
    const auto& output = stored.output.emplace(tensors.at(json.at("output")));
    require_consistent(output.type != hub::StoredType::other && output.shape.size() == 2 &&
                       !excerpt.spans.empty());
  }
  if (json.contains("samples")) {
    const auto& audio = stored.samples.emplace(tensors.at(json.at("samples")));
    require_consistent(audio.type == hub::StoredType::f32 &&
                       audio.shape == hub::Shape{excerpt.length()});
  }
  return stored;
}

void parse_index(EncodedFile& file, const hub::Safetensors& content) {
  const auto field = [&](const char* key) { return Json::parse(content.metadata.at(key)); };
  field("samples").get_to(file.samples);
  field("tracks").get_to(file.tracks);
  field("warnings").get_to(file.report.warnings);
  if (file.labels["version"] == kVersion) {
    for (const Json& gap : field("gaps")) file.report.gaps.push_back({gap.at(0), gap.at(1)});
  } else if (std::ranges::any_of(file.report.warnings, audio::is_unreadable_audio_warning)) {
    file.report.add_gap(audio::seconds(file.samples), audio::seconds(file.samples));
  }
  require_consistent(file.tracks >= 1 && file.tracks <= audio::kMaxChannels);
  std::vector<std::int64_t> positions(file.tracks);
  for (const Json& window : field("windows")) {
    const windowing::Excerpt& excerpt =
        file.excerpts.emplace_back(parse_window(window, content.tensors, file.samples)).excerpt;
    require_consistent(std::exchange(positions.at(excerpt.track), excerpt.end) == excerpt.begin);
  }
  require_consistent(std::ranges::count(positions, file.samples) == std::ssize(positions));
}

}  // namespace

hub::StoredTensor EncodedWriter::spool(hub::StoredType type, hub::Shape shape,
                                       std::span<const std::byte> bytes) {
  if (!spool_) {
    spool_ = std::make_shared<File>(temporary_beside(path_), O_RDWR | O_CREAT | O_EXCL | O_APPEND);
    remove(spool_->path());
  }
  hub::StoredTensor tensor{.file = spool_,
                           .offset = spool_->size(),
                           .type = type,
                           .shape = std::move(shape),
                           .bytes = bytes.size()};
  spool_->write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return tensor;
}

void EncodedWriter::take(const windowing::Excerpt& excerpt,
                         const assembly::WindowTranscript& /*result*/,
                         const assembly::Coverage& /*coverage*/) {
  const inference::Window& window = excerpt.window;
  StoredExcerpt& stored = excerpts_[{excerpt.order, excerpt.begin}];
  stored.excerpt = {
      excerpt.track, excerpt.begin, excerpt.end, excerpt.spans, {.speech = window.speech}};
  if (!window.encoding) return;
  const inference::Encoding& encoding = *window.encoding;
  stored.output = spool(encoding.type, {encoding.frames, encoding.width}, encoding.bytes);
  if (window.samples.empty()) return;
  stored.samples = spool(hub::StoredType::f32, {std::ssize(window.samples)},
                         std::as_bytes(std::span(window.samples)));
}

// The header comes first and lists every tensor, so the data are copied once it is known.
void EncodedWriter::finish(const assembly::Coverage& coverage, Transcript& /*transcript*/) {
  hub::Safetensors content{.metadata = labels_};
  Json windows = Json::array();
  std::size_t number = 0;
  for (const auto& [place, stored] : excerpts_) {
    Json& window = windows.emplace_back(window_json(stored.excerpt));
    const auto list = [&](const char* key, const std::string& name,
                          const hub::StoredTensor& tensor) {
      window[key] = content.tensors.emplace(concat(name, '.', number), tensor).first->first;
    };
    if (stored.samples) list("samples", "samples", *stored.samples);
    if (!stored.output) continue;
    list("output", output_name_, *stored.output);
    ++number;
  }
  Json gaps = Json::array();
  for (const Gap& gap : coverage.report.gaps) gaps.push_back({gap.start, gap.end});
  content.metadata.insert({{"format", kFormat},
                           {"version", kVersion},
                           {"samples", concat(coverage.samples.value_or(0))},
                           {"tracks", concat(coverage.tracks)},
                           {"warnings", dumped(coverage.report.warnings)},
                           {"gaps", dumped(gaps)},
                           {"windows", dumped(windows)}});
  replace_file(path_, [&](const File& file) {
    file.write(hub::safetensors_header(content));
    for (const auto& [name, tensor] : content.tensors) {
      file.write(tensor.file->bytes_at(tensor.offset, tensor.bytes));
    }
  });
  excerpts_.clear();
  spool_.reset();
}

EncodedFile::EncodedFile(const std::filesystem::path& path) {
  const auto file = std::make_shared<const File>(path, O_RDONLY | O_NONBLOCK);
  hub::Safetensors content;
  try {
    content = hub::read_safetensors(file);
  } catch (const Error& error) {
    throw Error(ErrorCode::bad_audio, error.what());
  }
  labels = content.metadata;
  if (labels["format"] != kFormat) {
    fail(ErrorCode::bad_audio, path.string(), " is not from Pinna's encode stage");
  }
  if (labels["version"] != "1" && labels["version"] != kVersion) {
    fail(ErrorCode::bad_audio, path.string(), " has the format version ", labels["version"],
         ", and this Pinna reads 1 and ", kVersion);
  }
  try {
    parse_index(*this, content);
  } catch (const std::exception& error) {
    fail(ErrorCode::bad_audio, path.string(), " is damaged: ", error.what());
  }
}

windowing::Excerpt read_excerpt(const StoredExcerpt& stored) try {
  windowing::Excerpt excerpt = stored.excerpt;
  if (stored.samples) {
    excerpt.window.samples.resize(stored.samples->shape.front());
    stored.samples->read(0, std::as_writable_bytes(std::span(excerpt.window.samples)));
  }
  if (const auto& output = stored.output) {
    inference::Encoding encoding{output->type, output->shape[0], output->shape[1],
                                 std::vector<std::byte>(output->bytes)};
    output->read(0, encoding.bytes);
    excerpt.window.encoding = std::move(encoding);
  }
  return excerpt;
} catch (const Error& error) {
  throw Error(error.code() == ErrorCode::bad_model ? ErrorCode::bad_audio : error.code(),
              error.what());
}

}  // namespace pinna::encoded
