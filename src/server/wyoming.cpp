#include "server/wyoming.hpp"

#include <algorithm>
#include <array>

namespace server {
namespace {

constexpr std::size_t kMaxEventJsonBytes = 1U << 20U;
constexpr std::size_t kMaxPayloadBytes = 16U << 20U;
// A spoken command is short, so one that is under way at a shutdown gets this long to end.
constexpr std::chrono::seconds kShutdownGrace{5};

[[noreturn]] void refuse_event(const std::string& cause) {
  throw HttpError(400, "invalid_event", cause);
}

std::size_t stated_length(const Json& header, const std::string& key, std::size_t limit) {
  const Json& length = optional_member(header, key, kNumber);
  if (length.is_null()) return 0;
  if (!length.is_number_unsigned() || length > limit)
    refuse_event(key + " must be from 0 to " + std::to_string(limit));
  return length.get<std::size_t>();
}

// Home Assistant offers a model only for the languages that it lists.
std::vector<std::string> offered_languages(const ServedModel& model) {
  std::vector<std::string> languages = model.transcriber.languages();
  const std::string& given = model.live_defaults.language;
  if (languages.empty()) languages.push_back(given == "auto" ? "en" : given);
  return languages;
}

Json service_info(Service& service) {
  const auto named = [](const std::string& name) {
    return Json{{"name", name},
                {"description", name},
                {"attribution", {{"name", name}, {"url", ""}}},
                {"installed", true},
                {"version", pinna::version()}};
  };
  Json program = named("Pinna");
  for (const ServedModel& model : service.models.all()) {
    program["models"].push_back(named(model.name));
    program["models"].back()["languages"] = offered_languages(model);
  }
  program["supports_transcript_streaming"] = true;
  return {{"asr", Json::array({program})}};
}

// Home Assistant names no model, but only a language that one of them offers. Where there is
// nothing to choose, any name will do.
ServedModel& model_asked_for(ServedModels& models, const Json& name, const Json& language) {
  if (models.all().size() == 1) return models.first();
  if (!name.is_null() && !name.get_ref<const std::string&>().empty())
    return models.named(name.get_ref<const std::string&>());
  if (language.is_null()) return models.first();
  const std::string tag = language;
  for (ServedModel& model : models.all()) {
    for (const std::string& code : offered_languages(model)) {
      if (code == tag || code == tag.substr(0, tag.find_first_of("-_"))) return model;
    }
  }
  return models.first();
}

pinna::SampleLayout layout_of(const Json& data) {
  using enum pinna::SampleFormat;
  const auto number = [&](const char* key) {
    return static_cast<int>(
        std::clamp(required_member(data, key, kNumber).get<double>(), 0.0, 1e9));
  };
  const int width = number("width");
  if (width < 2 || width > 4) refuse_event("the width of a sample must be 2, 3 or 4");
  return {number("rate"), number("channels"), std::array{s16le, s24le, s32le}.at(width - 2)};
}

// A home's names were not chosen as hotwords, and one such as an emoji must not stop its speech
// from being transcribed. The model's refusals are found by halving the list.
void add_usable_hotwords(const pinna::Transcriber& transcriber,
                         std::span<const std::string> phrases, Fields& fields,
                         std::vector<std::string>& warnings) {
  constexpr std::size_t kMaxRefusals = 64;  // After so many, a refused half is dropped whole.
  for (std::vector lists{phrases}; !lists.empty();) {
    const std::span list = lists.back();
    lists.pop_back();
    try {
      transcriber.check({.hotwords = {list.begin(), list.end()}});
      for (const std::string& phrase : list) fields.emplace_back("hotwords", phrase);
    } catch (const pinna::Error& error) {
      if (list.size() > 1 && warnings.size() < kMaxRefusals) {
        lists.insert(lists.end(), {list.subspan(list.size() / 2), list.first(list.size() / 2)});
      } else {
        warnings.push_back(std::string("a name or term is not used: ") + error.what());
      }
    }
  }
}

}  // namespace

std::optional<Time> Wyoming::advance(Time now) {
  Time due = Time::max();
  // Time during which the server holds the client back is not the client's idleness.
  if (!last_activity_ || is_busy()) last_activity_ = now;
  for (;; last_activity_ = now) {
    if (session_) due = session_->advance(now);
    if (std::exchange(is_finished_, false)) session_.reset();
    if (service_.draining && !session_) return std::nullopt;
    if (is_busy() || !handle_next_event()) break;
  }
  if (service_.draining) {
    const Time deadline = shutdown_deadline_.value_or(now + kShutdownGrace);
    shutdown_deadline_ = deadline;
    if (now >= deadline) cut_off({503, "shutting_down", "the server is shutting down"});
    if (now < deadline) due = std::min(due, deadline);
  }
  if (is_busy()) return due;
  const Time idle = last_activity_.value_or(now) + service_.idle_timeout();
  if (now < idle) return std::min(due, idle);
  if (!session_) return std::nullopt;
  cut_off({408, "idle_timeout",
           "no event came for " + std::to_string(service_.options.idle_timeout) + " s"});
  return due;
}

// Only audio-stop gets a transcript, since a client takes one for a whole command.
void Wyoming::cut_off(const HttpError& cause) {
  if (!std::exchange(is_ending_, true)) session_->finish([cause] { throw HttpError(cause); });
}

// Returns false if the input holds no whole event.
bool Wyoming::handle_next_event() {
  if (!event_) {
    const std::size_t end = input_.find('\n');
    if (std::min(end, input_.size()) > kMaxEventJsonBytes)
      refuse_event("a header is over the limit of 1 MiB");
    if (end == std::string::npos) return false;
    const Json header = parse_event(std::string_view(input_).substr(0, end));
    input_.erase(0, end + 1);
    event_ = Event{.type = required_member(header, "type", kString),
                   .data_bytes = stated_length(header, "data_length", kMaxEventJsonBytes),
                   .payload_bytes = stated_length(header, "payload_length", kMaxPayloadBytes)};
    if (const Json& data = optional_member(header, "data", kObject); !data.is_null())
      event_->data = data;
  }
  Event& event = *event_;
  if (input_.size() < event.data_bytes + event.payload_bytes) return false;
  const std::string_view rest = input_;
  if (event.data_bytes > 0) event.data.update(parse_event(rest.substr(0, event.data_bytes)));
  if (event.type == "audio-start" || event.type == "audio-chunk") {
    // The event is handled again once the audio in the earlier layout has been transcribed.
    if (!set_layout(layout_of(event.data))) return false;
    session_->push(rest.substr(event.data_bytes, event.payload_bytes));
  } else {
    dispatch(event);
  }
  input_.erase(0, event.data_bytes + event.payload_bytes);
  event_.reset();
  return true;
}

// The protocol says to ignore events of other types.
void Wyoming::dispatch(const Event& event) {
  if (event.type == "describe") {
    send("info", service_info(service_));
  } else if (event.type == "ping") {
    send("pong", event.data);
  } else if (event.type == "transcribe") {
    set_options(event.data);
  } else if (event.type == "audio-stop") {
    finish();
  }
}

void Wyoming::set_options(const Json& data) {
  fields_.clear();
  phrases_.clear();
  const Json& language = optional_member(data, "language", kString);
  if (!language.is_null()) fields_.emplace_back("language", language);
  model_ = &model_asked_for(service_.models, optional_member(data, "name", kString), language);
  for (const std::string list : {"transcript_names", "transcript_terms"}) {
    for (const Json& phrase : optional_member(data, list, kArray)) {
      if (!phrase.is_string()) refuse_event(list + " must hold strings");
      phrases_.push_back(phrase);
    }
  }
}

void Wyoming::begin() {
  if (session_) return;
  session_ = std::make_unique<LiveSession>(service_, wake_, [this](const pinna::LiveEvent& event) {
    if (event.type == pinna::LiveEvent::Type::segment && !event.segment.text.empty())
      language_ = event.segment.language;
    if (event.type != pinna::LiveEvent::Type::words) return;
    text_ += continuation_of(text_, event.text);
    // Each chunk replaces the one before, so it may hold words that are not final yet.
    send("transcript-chunk", {{"text", text_ + continuation_of(text_, event.pending)}});
  });
  add_usable_hotwords(model_->transcriber, phrases_, fields_, warnings_);
  send("transcript-start");
}

// Returns whether audio in this layout can be pushed now.
bool Wyoming::set_layout(const pinna::SampleLayout& layout) {
  begin();
  if (layout != layout_) {
    auto options = parse_parameters(fields_, model_->transcriber, model_->live_defaults).options;
    options.speakers.clear();  // The protocol has no place for them.
    session_->configure(*model_, layout, options, pinna::LiveOptions().pause);
    layout_ = layout;
  }
  return !session_->is_busy();
}

void Wyoming::finish() {
  begin();
  is_ending_ = true;
  session_->finish([this] {
    Json data{{"text", std::exchange(text_, "")}};
    if (!language_.empty()) data["language"] = std::exchange(language_, "");
    data.update(session_->take_completeness());
    for (const std::string& warning : std::exchange(warnings_, {}))
      data["warnings"].push_back(warning);
    send("transcript", data);
    send("transcript-stop");
    session_->set_status(200);
    fields_.clear();
    phrases_.clear();
    model_ = &service_.models.first();
    layout_.reset();
    is_ending_ = false;
    is_finished_ = true;  // The session cannot be destroyed from within its own call.
  });
}

void Wyoming::fail(const HttpError& error) {
  Json data{{"text", error.what()}, {"code", error.code()}};
  if (session_) {
    session_->set_status(error.status());
    session_->note_loss();
    data["transcript"] = text_;
    data.update(session_->take_completeness());
  }
  send("error", data);
}

void Wyoming::send(const char* type, const Json& data) {
  write(dump({{"type", type}, {"data", data}}) + '\n');
}

}  // namespace server
