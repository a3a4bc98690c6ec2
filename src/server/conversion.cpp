#include "server/conversion.hpp"

#include <algorithm>
#include <pinna/editing.hpp>
#include <set>

#include "server/completeness.hpp"

namespace server {

struct Conversion::Work {
  Work(const Fields& query, const pinna::SubtitleOptions& defaults) : subtitles(defaults) {
    std::set<std::string> given;
    for (const auto& [name, value] : query) {
      if (value.empty()) continue;
      if (!given.insert(name).second) refuse_parameter(name, "it was given twice");
      if (name == "format") {
        take_format(value);
      } else if (!take_subtitle_option(subtitles, name, value)) {
        refuse_unknown_parameter(name);
      }
    }
    if (given.erase("format") == 0)
      refuse_parameter("format", "give it in the URL, as in ?format=srt", "missing_parameter");
    if (is_subtitles(format)) return;
    for (const std::string& name : given)
      warnings.emplace_back(kWarningHeader, unused_subtitle_option(name));
  }

  void take_format(const std::string& name) try {
    format = pinna::format_named(name);
  } catch (const pinna::Error& error) {
    refuse_parameter("format", error.what());
  }

  [[nodiscard]] Response convert() const {
    const pinna::StoredTranscript stored = pinna::read_transcript(body.read());
    Response converted = rendered_response(format, stored.file, stored.transcript, subtitles);
    for (const Fields& more : {warnings, completeness_headers(stored.transcript)})
      converted.headers.insert(converted.headers.end(), more.begin(), more.end());
    return converted;
  }

  void run() {
    std::unique_lock lock(mutex);
    if (!wake) return;
    lock.unlock();
    try {
      Response converted = convert();
      lock.lock();
      response = std::move(converted);
    } catch (...) {
      lock.lock();
      failure = std::current_exception();
    }
    if (wake) wake();
  }

  pinna::Format format = pinna::Format::txt;
  pinna::SubtitleOptions subtitles;
  Fields warnings;
  Spool body;

  std::mutex mutex;  // For the rest.
  Wake wake;         // Empty once the client has left.
  std::optional<Response> response;
  std::exception_ptr failure;
};

Conversion::Conversion(Service& service, const Fields& query, std::size_t stated_bytes, Time now)
    : service_(service),
      start_(now),
      work_(std::make_shared<Work>(query, service.options.subtitles)) {
  check_size(stated_bytes);
}

Conversion::~Conversion() {
  const std::scoped_lock lock(work_->mutex);
  work_->wake = nullptr;
}

void Conversion::feed(std::string_view bytes, Time now) {
  check_size(bytes_ += bytes.size());
  work_->body.add(bytes);
  check_upload_pace(service_.options, bytes_, now - start_);
}

void Conversion::start(Wake wake) {
  work_->wake = std::move(wake);
  service_.converter.post([work = work_] { work->run(); });
}

std::optional<Response> Conversion::take_response() {
  const std::scoped_lock lock(work_->mutex);
  if (work_->failure) std::rethrow_exception(work_->failure);
  return std::exchange(work_->response, std::nullopt);
}

void Conversion::check_size(std::size_t bytes) const {
  constexpr std::size_t kMaxTranscriptBytes = 64 << 20;
  const std::size_t limit = std::min(kMaxTranscriptBytes, service_.options.max_upload);
  if (bytes <= limit) return;
  throw HttpError(413, "file_too_large",
                  "the transcript is over the limit of " + std::to_string(limit) + " bytes");
}

}  // namespace server
