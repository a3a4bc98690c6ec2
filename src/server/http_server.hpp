#pragma once

#include "server/listener.hpp"
#include "server/server.hpp"

namespace server {

/// HTTP with Pinna's limits, errors, CORS and log, and as yet no routes.
class HttpServer final : public Listener {
 public:
  /// Throws `io` if it cannot have the port. Both must outlive it.
  HttpServer(const server::Options& options, const Say& say);

  /// `screen` sees each request before its body is read, and may throw a `Refusal`.
  void screen_with(std::function<void(const httplib::Request&)> screen);

  /// That of the request which this thread is serving.
  static httplib::Stream& own_stream();

 private:
  void serve(socket_t socket) override;
  [[nodiscard]] bool allows_origin(const httplib::Request& request) const;
  bool answer_preflight(const httplib::Request& request, httplib::Response& response) const;
  void handle_errors();
  void log_requests();

  const server::Options& options_;
  const Say& say_;
};

}  // namespace server
