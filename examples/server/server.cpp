#include "server/server.hpp"

#include <algorithm>

#include "server/exchange.hpp"
#include "server/http_server.hpp"
#include "server/openai_json.hpp"
#include "server/realtime_socket.hpp"
#include "server/refusal.hpp"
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

// In a time that does not tell how much of it was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

// A browser can set no header on a WebSocket, so it offers its key as a protocol.
bool has_key(const Request& request, const std::string& key) {
  bool found = is_same_secret(request.get_header_value("Authorization"), "Bearer " + key);
  std::istringstream protocols(request.get_header_value("Sec-WebSocket-Protocol"));
  for (std::string protocol; std::getline(protocols >> std::ws, protocol, ',');)
    found |= is_same_secret(protocol, "openai-insecure-api-key." + key);
  return found;
}

// Browsers let any page open a WebSocket, so the server must look at where it is from.
void screen_realtime(const Request& request, const HttpServer& http) {
  if (!httplib::detail::is_websocket_upgrade(request))
    throw Refusal(400, "invalid_request", "this route takes a WebSocket");
  if (request.has_header("Origin") && !http.allows_origin(request) &&
      !request.get_header_value("Origin").ends_with("://" + request.get_header_value("Host")))
    throw Refusal(403, "origin_not_allowed", "pages of other origins need --cors-origin");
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
    http.screen_with([this, &http](const Request& request) {
      screen(request);
      if (request.path == kRealtime) screen_realtime(request, http);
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

  // Before the body is read, which for any other route would be into memory.
  void screen(const Request& request) {
    const bool is_open = request.path == "/" || request.path == "/health";
    const bool takes_audio = request.path == kTranscriptions || request.path == kTranslations;
    const auto refuse = [&](int status, const char* code, const std::string& message) {
      if (takes_audio) metrics_.count(status, 0, 0);
      throw Refusal(status, code, message, status == 413 ? "file" : "");
    };
    if (!is_open && !options_.api_key.empty() && !has_key(request, options_.api_key)) {
      refuse(401, "invalid_api_key", "the API key is missing or wrong");
    }
    const std::size_t length = request.get_header_value_u64("Content-Length");
    const bool has_body = length > 0 || request.has_header("Transfer-Encoding");
    if (!takes_audio) {
      if (!has_body && (request.method == "GET" || request.method == "HEAD")) return;
      refuse(404, "unknown_url", "there is no such route");
    }
    if (request.method != "POST") refuse(405, "method_not_allowed", "this route takes POST");
    if (!has_body || !request.is_multipart_form_data()) {
      refuse(400, "invalid_form",
             "the request must be multipart/form-data, with the audio as its file");
    }
    if (length > options_.max_upload + kFormBytes) {
      refuse(413, "file_too_large",
             "the file is over the limit of " + std::to_string(options_.max_upload) + " bytes");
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
      auto [content, type] = whole_reply(exchange->wishes, exchange->wait());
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
