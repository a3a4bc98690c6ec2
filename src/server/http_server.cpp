#include "server/http_server.hpp"

#include <algorithm>
#include <iomanip>

#include "server/origin.hpp"
#include "server/refusal.hpp"
#include "server/upload.hpp"
#include "server/wholeness.hpp"

namespace server {
namespace {

thread_local httplib::Stream* served_stream = nullptr;

void answer(httplib::Response& response, const Refusal& refusal) {
  response.status = refusal.status();
  response.set_content(refusal.json(), "application/json");
  if (response.status == 429 || response.status == 503) response.set_header("Retry-After", "2");
  if (response.status == 401) response.set_header("WWW-Authenticate", "Bearer");
}

}  // namespace

HttpServer::HttpServer(const server::Options& options, const Say& say)
    : Listener(options.host, options.port), options_(options), say_(say) {
  set_websocket_ping_interval(0);  // A live client that sends nothing is closed anyway.
  set_read_timeout(options.idle_timeout)
      .set_write_timeout(options.idle_timeout)
      .set_keep_alive_timeout(std::min(options.idle_timeout, 5))
      .set_payload_max_length(options.max_upload + kFormBytes)
      .set_default_headers({{"X-Content-Type-Options", "nosniff"}});
  set_post_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    if (!options_.cors_origins.empty()) response.set_header("Vary", "Origin");
    if (!allows_origin(request)) return;
    response.set_header("Access-Control-Allow-Origin", request.get_header_value("Origin"));
    response.set_header("Access-Control-Expose-Headers",
                        std::string("Retry-After, ") + kWholenessHeaders);
  });
  handle_errors();
  if (options.logs_requests) log_requests();
}

void HttpServer::handle_errors() {
  set_exception_handler([this](const httplib::Request&, httplib::Response& response,
                               const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (...) {
      const Refusal refusal = current_refusal();
      if (refusal.status() >= 500)
        say_(std::string("warning: a request failed: ") + refusal.what());
      answer(response, refusal);
    }
  });
  set_error_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
    if (!response.body.empty()) return HandlerResponse::Unhandled;
    answer(response,
           {response.status, "invalid_request", httplib::status_message(response.status)});
    return HandlerResponse::Handled;
  });
}

// The path is without its query, where a client might put its key.
void HttpServer::log_requests() {
  set_logger([this](const httplib::Request& request, const httplib::Response& response) {
    constexpr std::size_t kLongest = 100;
    const std::chrono::duration<double> taken = Connections::Clock::now() - request.start_time_;
    std::ostringstream line;
    line << request.remote_addr << ' ' << request.method.substr(0, kLongest) << ' '
         << request.path.substr(0, kLongest) << ' ' << response.status << " after " << std::fixed
         << std::setprecision(3) << taken.count() << " s";
    say_(line.str());
  });
}

bool HttpServer::allows_origin(const httplib::Request& request) const {
  return lists_origin(options_, request.get_header_value("Origin"));
}

bool HttpServer::answer_preflight(const httplib::Request& request,
                                  httplib::Response& response) const {
  if (request.method != "OPTIONS" || !allows_origin(request)) return false;
  response.status = 204;
  response.set_header("Access-Control-Allow-Methods", "GET, POST");
  response.set_header("Access-Control-Allow-Headers",
                      request.get_header_value("Access-Control-Request-Headers"));
  response.set_header("Access-Control-Max-Age", "600");
  return true;
}

// httplib lets an exception from here escape where the request asks for a WebSocket.
void HttpServer::screen_with(std::function<void(const httplib::Request&)> screen) {
  set_pre_routing_handler([this, check = std::move(screen)](const httplib::Request& request,
                                                            httplib::Response& response) {
    try {
      if (answer_preflight(request, response)) return HandlerResponse::Handled;
      check(request);
      return HandlerResponse::Unhandled;
    } catch (...) {
      answer(response, current_refusal());
      return HandlerResponse::Handled;
    }
  });
}

httplib::Stream& HttpServer::own_stream() {
  return *served_stream;
}

void HttpServer::serve(socket_t socket) {
  std::string client;
  int client_port = 0;
  httplib::detail::get_remote_ip_and_port(socket, client, client_port);
  httplib::detail::process_server_socket(
      svr_sock_, socket, keep_alive_max_count_, keep_alive_timeout_sec_, read_timeout_sec_, 0,
      write_timeout_sec_, 0, [&](httplib::Stream& stream, bool is_last, bool& is_closed) {
        served_stream = &stream;
        bool has_headers = false;
        const bool goes_on =
            process_request(stream, client, client_port, options_.host, port(), is_last, is_closed,
                            [&](httplib::Request& /*request*/) { has_headers = true; });
        connections().mark_waiting();
        return goes_on && has_headers;
      });
}

}  // namespace server
