#pragma once

#include "server/rendering.hpp"
#include "server/service.hpp"
#include "server/upload.hpp"

namespace server {

/// A request to render a stored transcript in another format. Its body waits on disk, and the
/// service converts one at a time on a thread of its own, which bounds the memory. It never blocks.
/// Its members throw an `HttpError` or a `pinna::Error`.
class Conversion {
 public:
  /// `stated_bytes` is the Content-Length, or 0 if there is none.
  Conversion(Service& service, const Fields& query, std::size_t stated_bytes, Time now);
  Conversion(const Conversion&) = delete;
  Conversion& operator=(const Conversion&) = delete;
  ~Conversion();

  void feed(std::string_view bytes, Time now);
  /// Ends the body. Call `take_response` after each `wake`.
  void start(Wake wake);
  std::optional<Response> take_response();

 private:
  struct Work;

  void check_size(std::size_t bytes) const;

  Service& service_;
  Time start_;
  std::size_t bytes_ = 0;
  std::shared_ptr<Work> work_;  // The thread may still hold it after the client has left.
};

}  // namespace server
