#include "server/realtime.hpp"

#include "server/base64.hpp"

namespace server {
namespace {

constexpr double kRounding = 0.001;  // Of a time, by resampling.

std::string next_event_id() {
  static std::atomic<std::size_t> count = 0;
  return "event_" + std::to_string(++count);
}

std::int64_t milliseconds(double seconds) {
  return std::llround(1000 * seconds);
}

}  // namespace

Realtime::Realtime(const LiveService& service, Send send)
    : service_(service),
      send_(std::move(send)),
      session_(service, std::bind_front(&Realtime::hear, this)),
      settings_(service) {
  apply(settings_, "session.created");
}

std::string Realtime::error_event(const Refusal& refusal, const Json& cause) {
  Json event{{"type", "error"}, {"event_id", next_event_id()}};
  event.update(Json::parse(refusal.json()));
  if (cause.contains("event_id")) event["error"]["event_id"] = cause["event_id"];
  return dump(event);
}

void Realtime::send(const std::string& type, const Json& members) {
  Json event{{"type", type}, {"event_id", next_event_id()}};
  event.update(members);
  send_(dump(event));
}

std::string Realtime::item_id(int offset) const {
  return "item_" + std::to_string(items_ + offset);
}

void Realtime::receive(const std::string& message) {
  const Json event = parse_message(message);
  try {
    if (!event.is_object()) throw Refusal(400, "invalid_json", "an event must be a JSON object");
    act_on(event);
  } catch (const Json::exception& error) {
    send_(error_event({400, "invalid_event", error.what()}, event));
  } catch (...) {
    const Refusal refusal = current_refusal();
    if (refusal.status() != 400 && refusal.status() != 404) throw;
    send_(error_event(refusal, event));
  }
}

void Realtime::act_on(const Json& event) {
  const std::string type = event.at("type");
  if (type == "input_audio_buffer.append") return append(event);
  if (type == "input_audio_buffer.commit") return commit();
  if (type == "input_audio_buffer.clear") {
    session_.discard();
    items_ += item_.text.empty() ? 0 : 1;
    item_ = {.start = heard_};
    has_audio_ = false;
    session_.take_wholeness();
    return send("input_audio_buffer.cleared");
  }
  if (type != "session.update") {
    throw Refusal(400, "invalid_event",
                  "Pinna takes session.update and input_audio_buffer.append, commit and clear",
                  "type");
  }
  RealtimeSettings settings = settings_;
  settings.update(event.at("session"), service_);
  apply(std::move(settings), "session.updated");
}

void Realtime::apply(RealtimeSettings settings, const char* answer) {
  session_.start(settings.layout, settings.options, settings.pause);
  settings_ = std::move(settings);
  Json members{{"session", settings_.session}};
  if (!settings_.warnings.empty()) members["warnings"] = settings_.warnings;
  send(answer, members);
}

void Realtime::append(const Json& event) {
  const auto bytes = from_base64(event.at("audio").get_ref<const std::string&>());
  if (!bytes) {
    session_.note_loss();
    throw Refusal(400, "invalid_value", "audio: it must be base64", "audio");
  }
  has_audio_ |= !bytes->empty();
  session_.push(*bytes);
}

// A client that commits waits for a transcript, so it gets one even where there was no speech.
void Realtime::commit() {
  if (!std::exchange(has_audio_, false))
    throw Refusal(400, "input_audio_buffer_commit_empty", "there is no audio to commit");
  const int before = items_;
  session_.flush();
  heard_ = session_.seconds();
  if (items_ == before || session_.has_gaps()) complete_item(heard_);
}

void Realtime::finish() {
  session_.finish();
  heard_ = session_.seconds();
  if (!item_.text.empty() || session_.has_gaps()) complete_item(heard_);
}

void Realtime::cut_off() {
  is_cut_off_ = true;
  session_.finish();
}

void Realtime::fail(const Refusal& cause) {
  if (!(settings_.detects_turns ? is_speaking_ : has_audio_)) return;
  session_.note_loss();
  heard_ = session_.seconds();
  end_item("failed", Json::parse(cause.json()), heard_);
}

void Realtime::hear(const pinna::LiveEvent& event) {
  using enum pinna::LiveEvent::Type;
  const double offset = session_.earlier_seconds();
  heard_ = offset + event.heard;
  if (event.type == speech && settings_.detects_turns) {
    is_speaking_ = true;
    item_.start = offset + event.segment.start;
    send("input_audio_buffer.speech_started",
         {{"item_id", item_id()}, {"audio_start_ms", milliseconds(item_.start)}});
  } else if (event.type == words && !event.text.empty()) {
    send("conversation.item.input_audio_transcription.delta", {{"item_id", item_id()},
                                                               {"content_index", 0},
                                                               {"delta", extend(item_.text, event)},
                                                               {"pending", event.pending}});
  } else if (event.type == segment && settings_.detects_turns) {
    if (is_cut_off_ && heard_ > session_.seconds() - kRounding) return;
    const double end = offset + event.segment.end;
    send("input_audio_buffer.speech_stopped",
         {{"item_id", item_id()}, {"audio_end_ms", milliseconds(end)}});
    complete_item(end);
  }
}

void Realtime::complete_item(double end) {
  end_item("completed",
           {{"usage", {{"type", "duration"}, {"seconds", std::max(end - item_.start, 0.0)}}}}, end);
}

void Realtime::end_item(const std::string& outcome, Json members, double end) {
  send("input_audio_buffer.committed",
       {{"item_id", item_id()}, {"previous_item_id", items_ > 0 ? Json(item_id(-1)) : Json()}});
  members.update({{"item_id", item_id()}, {"content_index", 0}, {"transcript", item_.text}});
  members.update(session_.take_wholeness(heard_ + kRounding));
  send("conversation.item.input_audio_transcription." + outcome, members);
  is_speaking_ = false;
  ++items_;
  item_ = {.start = end};
}

}  // namespace server
