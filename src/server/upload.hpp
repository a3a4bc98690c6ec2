#pragma once

#include "server/multipart.hpp"
#include "server/parameters.hpp"
#include "server/spool.hpp"

namespace server {

/// A request's form.
struct Upload {
  Fields fields;
  std::optional<Spool> audio;
  std::string name = "the file";  ///< The audio's name for the library.
  std::string filename = {};      ///< As the client gave it. It goes only back to that client.
};

/// Throws a 408 if a body arrives so slowly that it could stay active for ever.
void check_upload_pace(const Options& limits, std::size_t bytes, Clock::duration taken);

/// Receives a request's body under the server's limits, and spools its audio to disk. Its members
/// throw an `HttpError`.
class UploadReceiver {
 public:
  /// `stated_bytes` is the Content-Length, or 0 if there is none. `limits` must outlive it.
  UploadReceiver(const Options& limits, std::string_view content_type, std::size_t stated_bytes,
                 Time now);
  UploadReceiver(const UploadReceiver&) = delete;
  UploadReceiver& operator=(const UploadReceiver&) = delete;
  ~UploadReceiver() = default;

  void feed(std::string_view bytes, Time now);
  Upload finish();

 private:
  void begin_part(const MultipartParser::Part& part);
  void add(std::string_view bytes);
  void count_field_bytes(std::size_t bytes, bool is_sample = false);
  void check_body_size(std::size_t bytes) const;
  void check_audio_size(std::size_t bytes) const;

  const Options& limits_;
  MultipartParser parser_;
  Time start_;
  Upload upload_;
  bool in_audio_ = false;
  std::size_t body_bytes_ = 0;
  std::size_t audio_bytes_ = 0;
  std::size_t field_bytes_ = 0;
  std::size_t sample_bytes_ = 0;
};

}  // namespace server
