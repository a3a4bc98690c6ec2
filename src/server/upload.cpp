#include "server/upload.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace server {
namespace {

constexpr std::size_t kMaxFieldBytes = 256 << 10;
constexpr std::size_t kMaxSampleBytes = 16 << 20;
constexpr std::size_t kMaxFormOverhead = kMaxSampleBytes + (1 << 20);
constexpr std::size_t kMaxExtension = 8;

}  // namespace

void check_upload_pace(const Options& limits, std::size_t bytes, Clock::duration taken) {
  constexpr double kMinBytesPerSecond = 4096;
  const double allowed = limits.idle_timeout + (static_cast<double>(bytes) / kMinBytesPerSecond);
  if (taken > std::chrono::duration<double>(allowed))
    throw HttpError(408, "timeout", "the upload is too slow");
}

UploadReceiver::UploadReceiver(const Options& limits, std::string_view content_type,
                               std::size_t stated_bytes, Time now)
    : limits_(limits),
      parser_(content_type, std::bind_front(&UploadReceiver::begin_part, this),
              std::bind_front(&UploadReceiver::add, this)),
      start_(now) {
  check_body_size(stated_bytes);
}

void UploadReceiver::feed(std::string_view bytes, Time now) {
  check_body_size(body_bytes_ += bytes.size());
  parser_.feed(bytes);
  check_upload_pace(limits_, body_bytes_, now - start_);
}

Upload UploadReceiver::finish() {
  parser_.finish();
  return std::move(upload_);
}

void UploadReceiver::begin_part(const MultipartParser::Part& part) {
  in_audio_ = part.name == "file";
  if (!in_audio_) {
    count_field_bytes(part.name.size() + 1);
    upload_.fields.emplace_back(part.name, "");
  } else if (upload_.audio) {
    throw HttpError(400, "invalid_value", "a request takes one file", "file");
  } else {
    upload_.audio.emplace();
    upload_.filename = part.filename;
    // Headerless telephone audio is known by its extension. The rest could reach the log.
    const std::string extension = std::filesystem::path(part.filename).extension();
    const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
    if (extension.size() > 1 && extension.size() <= kMaxExtension &&
        std::ranges::all_of(extension.substr(1), is_plain))
      upload_.name = "the file *" + extension;
  }
}

void UploadReceiver::add(std::string_view bytes) {
  if (in_audio_ && upload_.audio) {
    check_audio_size(audio_bytes_ += bytes.size());
    return upload_.audio->add(bytes);
  }
  auto& [name, value] = upload_.fields.back();
  count_field_bytes(bytes.size(), name.starts_with("known_speaker_references"));
  value += bytes;
}

void UploadReceiver::count_field_bytes(std::size_t bytes, bool is_sample) {
  (is_sample ? sample_bytes_ : field_bytes_) += bytes;
  if (field_bytes_ <= kMaxFieldBytes && sample_bytes_ <= kMaxSampleBytes) return;
  throw HttpError(413, "fields_too_large",
                  is_sample ? "the speakers' samples are over the limit of 16 MiB"
                            : "the parameters are over the limit of 256 KiB");
}

void UploadReceiver::check_body_size(std::size_t bytes) const {
  check_audio_size(bytes - std::min(bytes, kMaxFormOverhead));
}

void UploadReceiver::check_audio_size(std::size_t bytes) const {
  if (bytes <= limits_.max_upload) return;
  throw HttpError(413, "file_too_large",
                  "the file is over the limit of " + std::to_string(limits_.max_upload) + " bytes",
                  "file");
}

}  // namespace server
