#pragma once

#include "server/openai_json.hpp"
#include "server/upload.hpp"

namespace server {

/// The transcription of one upload. It never blocks: call `advance` first, and after each `wake`.
/// Destroying it cancels its work. Its members throw an `HttpError` or a `pinna::Error`.
class FileJob {
 public:
  FileJob(Service& service, Upload upload, pinna::Task task, Wake wake);
  FileJob(const FileJob&) = delete;
  FileJob& operator=(const FileJob&) = delete;
  ~FileJob() = default;

  [[nodiscard]] const RequestOptions& request() const { return request_; }
  void warn(std::string warning) { request_.warnings.push_back(std::move(warning)); }

  /// Returns the transcript once it is complete. For a streamed response, appends the server-sent
  /// events that are new to `events`.
  std::optional<pinna::Transcript> advance(std::string& events);
  /// Whether the file has proved to be audio. A stream waits for that, to give bad input a status.
  [[nodiscard]] bool has_started() const { return has_started_; }

 private:
  void submit_next();
  bool learn_speaker();
  void follow_progress(std::string& events);

  Service& service_;
  Upload upload_;
  Wake wake_;
  ServedModel& model_;
  RequestOptions request_;
  ModelPool::Lease lease_;
  StreamEvents stream_{request_};
  std::size_t learned_ = 0;  // Speaker samples, which are run before the file.
  bool has_started_ = false;
  std::mutex progress_mutex_;
  std::optional<pinna::Progress> progress_;
  std::optional<pinna::Job> job_;  // Last, so that its callbacks end before the rest goes.
};

/// Formats one server-sent event.
inline std::string sse_event(const std::string& data) {
  return "data: " + data + "\n\n";
}

}  // namespace server
