// Decides what to do with an HTTP request from its head alone, before any body is read.

#pragma once

#include <variant>

#include "server/parameters.hpp"
#include "server/rendering.hpp"

namespace server {

struct RequestHead {
  /// Joins the values of a repeated header with commas. The name's letter case does not matter.
  [[nodiscard]] std::string header(std::string_view name) const;

  std::string method;
  std::string path;  ///< Percent-decoded, and without the query.
  Fields query = {};
  Fields headers = {};
  bool has_body = false;
  bool is_websocket = false;
  int local_port = 0;
};

/// The request's body is an upload to transcribe or translate.
struct AudioRoute {
  pinna::Task task;
};
/// The request's body is a transcript to convert.
struct ConvertRoute {};
/// The request opens a Realtime session.
struct RealtimeRoute {};
using Route = std::variant<Response, AudioRoute, ConvertRoute, RealtimeRoute>;

/// Checks the origin and the key, and answers the routes that need no work. Throws an `HttpError`.
Route route(Service& service, const RequestHead& request);

Response error_response(const HttpError& error);

/// The headers that every response to this request has, such as those of CORS.
Fields common_headers(const Options& options, const RequestHead& request);

}  // namespace server
