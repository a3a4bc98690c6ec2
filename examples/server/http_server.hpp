#pragma once

#include <httplib.h>

#include "server/connections.hpp"
#include "server/server.hpp"

namespace server {

/// HTTP with Pinna's limits, errors, CORS and log, and as yet no routes.
class HttpServer final : public httplib::Server {
 public:
  /// Throws `io` if it cannot have the port. Both must outlive it.
  HttpServer(const server::Options& options, const Say& say);

  [[nodiscard]] int port() const { return port_; }
  /// `screen` sees each request before its body is read, and may throw a `Refusal`.
  void screen_with(std::function<void(const httplib::Request&)> screen);

  /// Accepts connections until `stop`, and hands each to `connections`.
  void run(Connections& connections);

 private:
  bool process_and_close_socket(socket_t socket) override;
  void serve_requests(socket_t socket);
  [[nodiscard]] bool allows_origin(const httplib::Request& request) const;
  bool answer_preflight(const httplib::Request& request, httplib::Response& response) const;
  void handle_errors();
  void log_requests();

  const server::Options& options_;
  const Say& say_;
  Connections* connections_ = nullptr;
  int port_ = 0;
};

}  // namespace server
