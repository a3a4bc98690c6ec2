#include "server/routes.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "server/api_key.hpp"
#include "server/completeness.hpp"
#include "server/origin.hpp"

namespace server {
namespace {

constexpr const char* kPage =
#include "page.inc"
    ;
constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "connect-src 'self'; media-src blob:; img-src data:";

Response json_response(int status, const Json& json) {
  return {status, {{"Content-Type", "application/json"}}, dump(json)};
}

// All the models are on the same devices, so one's fault is also the others'.
Response health(Service& service) {
  if (service.draining) return json_response(503, {{"status", "draining"}});
  std::vector<bool> has_failed;
  for (const ServedModel& model : service.models.all()) {
    const auto replicas = model.transcriber.statistics().replicas;
    has_failed.resize(std::max(has_failed.size(), replicas.size()));
    for (std::size_t i = 0; i < replicas.size(); ++i) {
      if (!replicas[i].fault.empty()) has_failed[i] = true;
    }
  }
  const auto failed = std::count(has_failed.begin(), has_failed.end(), true);
  if (failed == std::ssize(has_failed)) return json_response(503, {{"status", "device_failed"}});
  return json_response(200, {{"status", failed == 0 ? "ok" : "degraded"}});
}

Response metrics_response(Service& service) {
  std::vector<ModelReport> reports;
  for (const ServedModel& model : service.models.all())
    reports.push_back({model.name, service.pool.status(model), model.transcriber.statistics()});
  return {200,
          {{"Content-Type", "text/plain; version=0.0.4"}},
          service.metrics.text(service.admission.active(), reports)};
}

Json model_json(const Service& service, const ServedModel& model) {
  return {{"id", model.name},
          {"object", "model"},
          {"created", service.started},
          {"owned_by", "pinna"},
          {"loaded", service.pool.status(model).is_loaded}};
}

Response model_list(Service& service) {
  Json list = Json::array();
  for (const ServedModel& model : service.models.all()) list.push_back(model_json(service, model));
  return json_response(200, {{"object", "list"}, {"data", list}});
}

Response preflight(const RequestHead& request) {
  return {204,
          {{"Access-Control-Allow-Methods", "GET, POST"},
           {"Access-Control-Allow-Headers", request.header("Access-Control-Request-Headers")},
           {"Access-Control-Max-Age", "600"}}};
}

void check_caller(const Options& options, const RequestHead& request) {
  check_origin({request.header("Host"), request.header("Origin"), request.header("Sec-Fetch-Site"),
                request.header("X-Forwarded-Host")},
               options, request.local_port);
  if (options.api_key && !has_key(request.header("Authorization"),
                                  request.header("Sec-WebSocket-Protocol"), *options.api_key))
    throw HttpError(401, "invalid_api_key", "the API key is missing or wrong");
}

void check_post(const Options& options, const RequestHead& request) {
  check_caller(options, request);
  if (request.method != "POST") throw HttpError(405, "method_not_allowed", "this route takes POST");
  if (const std::string coding = request.header("Content-Encoding");
      !coding.empty() && coding != "identity")
    throw HttpError(415, "unsupported_encoding", "the request's body must not be compressed");
}

AudioRoute audio_route(Service& service, const RequestHead& request, pinna::Task task) try {
  check_post(service.options, request);
  return {task};
} catch (const HttpError& error) {
  service.metrics.count(error.status(), 0, 0);
  throw;
}

}  // namespace

std::string RequestHead::header(std::string_view name) const {
  std::string list;
  for (const auto& [each, value] : headers) {
    if (boost::iequals(each, name)) (list += list.empty() ? "" : ",") += value;
  }
  return list;
}

Route route(Service& service, const RequestHead& request) {
  constexpr std::string_view kOneModel = "/v1/models/";
  const std::string& path = request.path;
  if (request.method == "OPTIONS" && lists_origin(service.options, request.header("Origin")))
    return preflight(request);
  if (path == "/v1/audio/transcriptions")
    return audio_route(service, request, pinna::Task::transcribe);
  if (path == "/v1/audio/translations")
    return audio_route(service, request, pinna::Task::translate);
  if (path == "/v1/transcripts/convert") {
    check_post(service.options, request);
    return ConvertRoute();
  }
  if (path != "/" && path != "/health") check_caller(service.options, request);

  if (!request.has_body && (request.method == "GET" || request.method == "HEAD")) {
    if (path == "/") {
      return Response{
          200,
          {{"Content-Type", "text/html; charset=utf-8"}, {"Content-Security-Policy", kPagePolicy}},
          kPage};
    }
    if (path == "/health") return health(service);
    if (path == "/metrics") return metrics_response(service);
    if (path == "/v1/models") return model_list(service);
    if (path.starts_with(kOneModel)) {
      const ServedModel& model = service.models.named(path.substr(kOneModel.size()));
      return json_response(200, model_json(service, model));
    }
    if (path == "/v1/realtime") {
      if (request.is_websocket) return RealtimeRoute();
      throw HttpError(400, "invalid_request", "this route takes a WebSocket");
    }
  }
  throw HttpError(404, "unknown_url", "there is no such route");
}

Response error_response(const HttpError& error) {
  Response response{error.status(), {{"Content-Type", "application/json"}}, error.json()};
  if (error.status() == 429 || error.status() == 503)
    response.headers.emplace_back("Retry-After", "2");
  if (error.status() == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (error.status() == 405) response.headers.emplace_back("Allow", "POST");
  return response;
}

Fields common_headers(const Options& options, const RequestHead& request) {
  Fields headers{{"X-Content-Type-Options", "nosniff"}};
  if (!options.cors_origins.empty()) headers.emplace_back("Vary", "Origin");
  if (const std::string origin = request.header("Origin"); lists_origin(options, origin)) {
    headers.emplace_back("Access-Control-Allow-Origin", origin);
    headers.emplace_back(
        "Access-Control-Expose-Headers",
        std::string("Retry-After, ") + kCompletenessHeaders + ", " + kSubtitleHeaders);
  }
  return headers;
}

}  // namespace server
