#include "server/wyoming.hpp"

#include "server/openai_json.hpp"
#include "server/refusal.hpp"

namespace server {
namespace {

constexpr std::size_t kMostHeaderBytes = 1U << 20U;
constexpr std::size_t kMostPayloadBytes = 16U << 20U;

struct Event {
  std::string type;
  Json data = Json::object();
  std::string payload = {};
};

[[noreturn]] void refuse_event(const std::string& cause) {
  throw Refusal(400, "invalid_event", cause);
}

// An event is a line of JSON, and then as many bytes of more JSON and of audio as that says.
class Wire {
 public:
  explicit Wire(httplib::Stream& stream) : stream_(stream) {}

  [[nodiscard]] bool has_event() const {
    return stream_.is_readable() || httplib::detail::select_read(stream_.socket(), 0, 10000) != 0;
  }

  std::optional<Event> read() {
    std::string line;
    for (char next = 0; next != '\n'; line += next) {
      if (stream_.read(&next, 1) != 1) return std::nullopt;
      if (line.size() == kMostHeaderBytes) refuse_event("a header is over the limit of 1 MiB");
    }
    const Json header = object_of(line);
    Event event{header.at("type")};
    if (!header.value("data", Json()).is_null()) event.data.update(header["data"]);
    const std::string more = read_part(header, "data_length", kMostHeaderBytes);
    if (!more.empty()) event.data.update(object_of(more));
    event.payload = read_part(header, "payload_length", kMostPayloadBytes);
    return event;
  }

  bool write(const char* type, const Json& data = Json::object()) {
    const std::string line = dump({{"type", type}, {"data", data}}) + '\n';
    return httplib::detail::write_data(stream_, line.data(), line.size());
  }

 private:
  static Json object_of(const std::string& text) {
    Json json = parse_message(text);
    if (!json.is_object()) refuse_event("an event must be a JSON object");
    return json;
  }

  std::string read_part(const Json& header, const std::string& key, std::size_t most) {
    const Json length = header.value(key, Json());
    if (length.is_null()) return "";
    if (!length.is_number_unsigned() || length > most)
      refuse_event(key + " must be from 0 to " + std::to_string(most));
    std::string bytes(length.get<std::size_t>(), 0);
    for (std::size_t filled = 0; filled < bytes.size();) {
      const ssize_t count = stream_.read(&bytes[filled], bytes.size() - filled);
      if (count <= 0) throw Refusal(499, "client_left", "the event is cut short");
      filled += count;
    }
    return bytes;
  }

  httplib::Stream& stream_;
};

// Home Assistant offers a model only for the languages that it lists.
Json info(const LiveService& service) {
  const auto named = [](const std::string& name) {
    return Json{{"name", name},
                {"description", name},
                {"attribution", {{"name", name}, {"url", ""}}},
                {"installed", true},
                {"version", pinna::version()}};
  };
  Json model = named(service.model_name);
  const std::vector<std::string> languages = service.transcriber.languages();
  const std::string& usual = service.defaults.language;
  model["languages"] =
      languages.empty() ? std::vector<std::string>{usual == "auto" ? "en" : usual} : languages;
  Json program = named("Pinna");
  program["models"] = Json::array({model});
  program["supports_transcript_streaming"] = true;
  return {{"asr", Json::array({program})}};
}

pinna::SampleLayout layout_of(const Json& data) {
  using enum pinna::SampleFormat;
  const auto number = [&](const char* key) {
    return static_cast<int>(std::clamp(data.at(key).get<double>(), 0.0, 1e9));
  };
  const int width = number("width");
  if (width < 2 || width > 4) refuse_event("the width of a sample must be 2, 3 or 4");
  return {number("rate"), number("channels"), std::array{s16le, s24le, s32le}.at(width - 2)};
}

class Conversation {
 public:
  Conversation(const LiveService& service, httplib::Stream& stream)
      : service_(service), wire_(stream) {}

  void run() {
    try {
      converse();
    } catch (const Json::exception& error) {
      fail({400, "invalid_event", error.what()});
    } catch (...) {
      fail(current_refusal());
    }
  }

 private:
  // A spoken command is short, so one that is under way at a shutdown gets time to end.
  void converse() {
    const auto now = Connections::Clock::now;
    constexpr std::chrono::seconds kGrace{5};
    const std::chrono::seconds patience(service_.options.idle_timeout);
    auto last_event = now();
    for (auto last_open = last_event; session_ || !service_.draining;) {
      if (!service_.draining) last_open = now();
      if (now() > last_open + kGrace)
        cut_off({503, "shutting_down", "the server is shutting down"});
      if (wire_.has_event()) {
        const auto event = wire_.read();
        if (!event) return;
        act_on(*event);
        last_event = now();
      } else if (now() > last_event + patience) {
        if (!session_) return;
        cut_off(
            {408, "idle_timeout", "no event came for " + std::to_string(patience.count()) + " s"});
      }
      if (session_) session_->pass_on_events();
    }
  }

  // Only audio-stop gets a transcript, since a client acts on one as on a whole command.
  [[noreturn]] void cut_off(const Refusal& cause) {
    if (session_) session_->finish();
    throw Refusal(cause);
  }

  // The protocol has events of other kinds ignored.
  void act_on(const Event& event) {
    if (event.type == "describe") {
      wire_.write("info", info(service_));
    } else if (event.type == "ping") {
      wire_.write("pong", event.data);
    } else if (event.type == "transcribe") {
      take_wishes(event.data);
    } else if (event.type == "audio-start" || event.type == "audio-chunk") {
      LiveSession& session = session_ ? *session_ : begin();
      if (const pinna::SampleLayout layout = layout_of(event.data); layout != layout_) {
        const Wishes wishes =
            read_wishes(fields_, service_.defaults, service_.model_name, service_.transcriber);
        session.start(layout, wishes.options, pinna::LiveOptions().pause);
        layout_ = layout;
      }
      session.push(event.payload);
    } else if (event.type == "audio-stop") {
      finish();
    }
  }

  void take_wishes(const Json& data) {
    fields_.clear();
    if (const Json language = data.value("language", Json()); !language.is_null())
      fields_.emplace_back("language", language);
    for (const char* list : {"transcript_names", "transcript_terms"}) {
      for (const Json& phrase : data.value(list, Json())) fields_.emplace_back("hotwords", phrase);
    }
  }

  LiveSession& begin() {
    LiveSession& session = session_.emplace(service_, [this](const pinna::LiveEvent& event) {
      if (event.type == pinna::LiveEvent::Type::words && !event.text.empty())
        wire_.write("transcript-chunk", {{"text", extend(text_, event)}});
    });
    session.status = 499;
    wire_.write("transcript-start");
    return session;
  }

  void finish() {
    LiveSession& session = session_ ? *session_ : begin();
    session.finish();
    Json data{{"text", std::exchange(text_, "")}};
    data.update(session.take_wholeness());
    wire_.write("transcript", data);
    wire_.write("transcript-stop");
    session.status = 200;
    session_.reset();
    layout_.reset();
    fields_.clear();
  }

  void fail(const Refusal& refusal) {
    Json data{{"text", refusal.what()}, {"code", refusal.code()}};
    if (session_) {
      session_->status = refusal.status();
      session_->note_loss();
      data["transcript"] = text_;
      data.update(session_->take_wholeness());
    }
    wire_.write("error", data);
  }

  const LiveService& service_;
  Wire wire_;
  Fields fields_;
  std::optional<pinna::SampleLayout> layout_;
  std::string text_;
  std::optional<LiveSession> session_;
};

}  // namespace

void Wyoming::serve(socket_t socket) {
  const int timeout = service_->options.idle_timeout;
  httplib::detail::SocketStream stream(socket, timeout, 0, timeout, 0);
  Conversation(*service_, stream).run();
  linger(socket);
}

}  // namespace server
