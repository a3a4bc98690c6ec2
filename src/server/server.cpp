#include "server/server.hpp"

#include <algorithm>

#include "server/api_key.hpp"
#include "server/exchange.hpp"
#include "server/http_server.hpp"
#include "server/openai_json.hpp"
#include "server/origin.hpp"
#include "server/realtime_socket.hpp"
#include "server/refusal.hpp"
#include "server/wholeness.hpp"
#include "server/wyoming.hpp"

namespace server {
namespace {

using namespace std::chrono_literals;
using httplib::Request;
using httplib::Response;

constexpr const char* kPage =
#include "page.inc"
    ;
constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "connect-src 'self'; media-src blob:; img-src data:";
constexpr const char* kTranscriptions = "/v1/audio/transcriptions";
constexpr const char* kTranslations = "/v1/audio/translations";
constexpr const char* kRealtime = "/v1/realtime";
// Those that are not being served have at least half.
constexpr std::size_t kMostConnections = 512;

// A header that is repeated is a list.
std::string header_of(const Request& request, const std::string& name) {
  std::string list;
  for (std::size_t i = 0; i < request.get_header_value_count(name); ++i)
    list += (i > 0 ? "," : "") + request.get_header_value(name, "", i);
  return list;
}

bool takes_audio(const Request& request) {
  return request.path == kTranscriptions || request.path == kTranslations;
}

// A folder's path is none of a client's business.
std::string public_name(const std::string& model) {
  return std::filesystem::is_directory(model)
             ? std::filesystem::canonical(model).filename().string()
             : model;
}

class Service {
 public:
  Service(const Options& options, pinna::Transcriber model,
          const pinna::TranscribeOptions& defaults, const std::atomic<bool>& draining,
          const Say& say)
      : transcriber(std::move(model)),
        admission(options.max_requests),
        options_(options),
        defaults_(defaults),
        draining_(draining),
        name_(public_name(transcriber.options().model)),
        live{transcriber, options, defaults, name_, draining, metrics_, [this] { return enter(); },
             say} {
    transcriber.check(defaults);
  }

  void add_routes(HttpServer& http) {
    http.screen_with([this](const Request& request) {
      try {
        if (request.path != "/" && request.path != "/health") screen_caller(request);
        screen_route(request);
      } catch (const Refusal& refusal) {
        if (takes_audio(request)) metrics_.count(refusal.status(), 0, 0);
        throw;
      }
    });
    http.WebSocket(
        kRealtime,
        [this](const Request& /*request*/, httplib::ws::WebSocket& socket) {
          serve_realtime(live, socket, HttpServer::own_stream());
        },
        [](const std::vector<std::string>& offered) {
          return std::string(std::ranges::count(offered, "realtime") > 0 ? "realtime" : "");
        });
    for (const char* path : {kTranscriptions, kTranslations}) {
      http.Post(path, [this](const Request& request, Response& response,
                             const httplib::ContentReader& read) {
        transcribe(request, response, read);
      });
    }
    http.Get("/", [](const Request& /*request*/, Response& response) {
      response.set_header("Content-Security-Policy", kPagePolicy);
      response.set_content(kPage, "text/html; charset=utf-8");
    });
    http.Get("/health", [this](const Request& /*request*/, Response& response) {
      const std::string status = health();
      response.status = status == "ok" || status == "degraded" ? 200 : 503;
      response.set_content(dump({{"status", status}}), "application/json");
    });
    http.Get("/metrics", [this](const Request& /*request*/, Response& response) {
      response.set_content(metrics_.text(admission.in_hand(), transcriber.statistics()),
                           "text/plain; version=0.0.4");
    });
    http.Get("/v1/models(?:/(.{1,200}))?", [this](const Request& request, Response& response) {
      response.set_content(dump(models(request.matches[1])), "application/json");
    });
  }

  pinna::Transcriber transcriber;
  Admission admission;

 private:
  [[nodiscard]] std::string health() const {
    if (draining_) return "draining";
    const auto replicas = transcriber.statistics().replicas;
    const auto working = std::ranges::count(replicas, "", &pinna::ReplicaStatistics::fault);
    if (working == std::ssize(replicas)) return "ok";
    return working > 0 ? "degraded" : "device_failed";
  }

  void screen_caller(const Request& request) const {
    screen_origin({header_of(request, "Host"), header_of(request, "Origin"),
                   header_of(request, "Sec-Fetch-Site"), header_of(request, "X-Forwarded-Host")},
                  options_, request.local_port);
    if (options_.api_key &&
        !has_key(request.get_header_value("Authorization"),
                 header_of(request, "Sec-WebSocket-Protocol"), *options_.api_key))
      throw Refusal(401, "invalid_api_key", "the API key is missing or wrong");
  }

  // Before the body is read, which for any other route would be into memory.
  void screen_route(const Request& request) const {
    const std::size_t length = request.get_header_value_u64("Content-Length");
    const bool has_body = length > 0 || request.has_header("Transfer-Encoding");
    if (!takes_audio(request)) {
      if (has_body || (request.method != "GET" && request.method != "HEAD"))
        throw Refusal(404, "unknown_url", "there is no such route");
      if (request.path == kRealtime && !httplib::detail::is_websocket_upgrade(request))
        throw Refusal(400, "invalid_request", "this route takes a WebSocket");
      return;
    }
    if (request.method != "POST") throw Refusal(405, "method_not_allowed", "this route takes POST");
    if (!has_body || !request.is_multipart_form_data()) {
      throw Refusal(400, "invalid_form",
                    "the request must be multipart/form-data, with the audio as its file");
    }
    if (length > options_.max_upload + kFormBytes) {
      throw Refusal(
          413, "file_too_large",
          "the file is over the limit of " + std::to_string(options_.max_upload) + " bytes",
          "file");
    }
  }

  [[nodiscard]] Json models(const std::string& wanted) const {
    Json model{{"id", name_}, {"object", "model"}, {"created", started_}, {"owned_by", "pinna"}};
    if (wanted.empty()) return {{"object", "list"}, {"data", Json::array({model})}};
    check_model(wanted, name_);
    return model;
  }

  Admission::Place enter() {
    Admission::Place place = admission.enter();
    connections.mark_served();
    return {nullptr, [this, place](void* /*nothing*/) { connections.mark_waiting(); }};
  }

  void transcribe(const Request& request, Response& response, const httplib::ContentReader& read) {
    const auto exchange = std::make_shared<Exchange>(metrics_, request.is_connection_closed);
    try {
      exchange->place = enter();
      const Upload upload = receive(read, options_);
      pinna::TranscribeOptions defaults = defaults_;
      if (request.path == kTranslations) defaults.task = pinna::Task::translate;
      exchange->wishes = read_wishes(upload.fields, defaults, name_, transcriber);
      for (const std::string& warning : exchange->wishes.warnings) {
        response.set_header(kWarningHeader, warning);
      }
      exchange->start(transcriber, upload, options_.max_audio_seconds);
      if (exchange->wishes.streams) return stream(exchange, response);
      const pinna::Transcript transcript = exchange->wait();
      auto [content, type] = whole_reply(exchange->wishes, transcript);
      for (const auto& [name, value] : wholeness_headers(transcript))
        response.set_header(name, value);
      response.set_content(std::move(content), type);
      exchange->status = 200;
    } catch (...) {
      exchange->status = current_refusal().status();
      throw;
    }
  }

  static void stream(const std::shared_ptr<Exchange>& exchange, Response& response) {
    response.set_header("Cache-Control", "no-cache");
    response.set_header("X-Accel-Buffering", "no");
    response.set_chunked_content_provider("text/event-stream", [exchange](std::size_t /*offset*/,
                                                                          httplib::DataSink& sink) {
      exchange->stream([&](std::string_view text) { return sink.write(text.data(), text.size()); });
      sink.done();
      return true;
    });
  }

  const Options& options_;
  const pinna::TranscribeOptions& defaults_;
  const std::atomic<bool>& draining_;
  std::string name_;
  std::time_t started_ = std::time(nullptr);
  Metrics metrics_;

 public:
  LiveService live;
  Connections connections{kMostConnections};  // Last, since its threads use the rest.
};

void unload_when_idle(Service& service, double after) {
  if (after <= 0 || service.admission.idle_seconds() < after) return;
  const auto is_loaded = [](const auto& replica) { return replica.encoder || replica.decoder; };
  if (std::ranges::none_of(service.transcriber.statistics().replicas, is_loaded)) return;
  for (const pinna::Part part : pinna::kAllParts) service.transcriber.unload(part);
}

}  // namespace

void serve(const Options& options, const std::function<pinna::Transcriber()>& load,
           const pinna::TranscribeOptions& defaults, const std::atomic<bool>& draining,
           const Say& say) {
  if (options.api_key) check_key(*options.api_key);
  HttpServer http(options, say);
  std::optional<Wyoming> wyoming;
  if (options.wyoming_port) wyoming.emplace(options.wyoming_host, *options.wyoming_port);
  Service service(options, load(), defaults, draining, say);
  service.add_routes(http);

  if (wyoming) wyoming->use(service.live);
  const auto wyoming_runs = wyoming ? wyoming->run(service.connections) : nullptr;
  const auto http_runs = http.run(service.connections);
  if (wyoming) say("serving Wyoming at tcp://" + wyoming->address());
  say("listening on http://" + http.address());
  while (!draining) {
    if (!http.is_running())
      throw pinna::Error(pinna::ErrorCode::io, "the server's socket has failed");
    unload_when_idle(service, options.unload_after);
    service.connections.hang_up_on_those_waiting_for(std::chrono::seconds(options.idle_timeout));
    std::this_thread::sleep_for(100ms);
  }
  service.admission.close();
  say("finishing " + std::to_string(service.admission.in_hand()) + " requests");
  while (service.admission.in_hand() > 0) std::this_thread::sleep_for(20ms);
}

}  // namespace server
