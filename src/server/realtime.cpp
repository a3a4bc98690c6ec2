#include "server/realtime.hpp"

#include <algorithm>
#include <cmath>

#include "server/base64.hpp"

namespace server {
namespace {

constexpr double kResamplingError = 0.001;  // In seconds.

std::string unique_id(const char* prefix) {
  static std::atomic<std::size_t> count = 0;
  return prefix + std::to_string(++count);
}

std::int64_t milliseconds(double seconds) {
  return std::llround(1000 * seconds);
}

}  // namespace

std::optional<Time> Realtime::advance(Time now) {
  if (!session_) {
    last_activity_ = now;
    begin();
  }
  if (service_.draining && !std::exchange(is_draining_, true))
    session_->finish([] { throw HttpError(503, "shutting_down", "the server is shutting down"); });
  const bool was_busy = session_->is_busy();
  Time due = session_->advance(now);
  if (was_busy || message_) last_activity_ = now;
  if (message_ && !session_->is_busy()) {
    handle(std::exchange(message_, std::nullopt).value_or(""));
    due = session_->advance(now);
  }
  if (!session_->is_active() || session_->is_busy()) return due;
  const Time idle = last_activity_ + service_.idle_timeout();
  if (now < idle) return std::min(due, idle);
  // The connection stays open, since push-to-talk sends nothing between turns.
  session_->flush([this] { session_->release_permit(); });
  return due;
}

void Realtime::begin() {
  session_ =
      std::make_unique<LiveSession>(service_, wake_, std::bind_front(&Realtime::on_event, this));
  // OpenAI's clients put a model for conversations there, so an unknown name is no error.
  const auto asked = std::ranges::find(query_, "model", &Fields::value_type::first);
  const ServedModel* model =
      asked == query_.end() ? &service_.models.first() : service_.models.find(asked->second);
  RealtimeSettings settings(service_, unique_id("sess_"),
                            model != nullptr ? *model : service_.models.first());
  if (model == nullptr)
    settings.warnings.emplace_back("the URL's model is not used: this server does not have it");
  apply(std::move(settings), "session.created");
}

// The protocol has no goodbye, so leaving is a success unless work was still owed.
void Realtime::fail(const HttpError& error) {
  if (error.status() == HttpError::kClientLeft) {
    if (session_ && !session_->is_busy()) session_->set_status(200);
    return;
  }
  if (session_) session_->set_status(error.status());
  if (detects_turns_ ? is_speaking_ : has_audio_) {
    session_->note_loss();
    transcribed_ = session_->seconds();
    end_item("failed", Json::parse(error.json()), transcribed_);
  }
  send_error(error);
}

void Realtime::send(const std::string& type, const Json& members) {
  Json event{{"type", type}, {"event_id", unique_id("event_")}};
  event.update(members);
  write(dump(event));
}

void Realtime::send_error(const HttpError& error, const Json& cause) {
  Json members = Json::parse(error.json());
  if (cause.contains("event_id")) members["error"]["event_id"] = cause["event_id"];
  send("error", members);
}

std::string Realtime::item_id() const {
  return "item_" + std::to_string(items_);
}

void Realtime::handle(const std::string& message) {
  Json event;
  try {
    event = parse_event(message);
    dispatch(event);
  } catch (...) {
    const HttpError error = current_http_error();
    if (error.status() != 400 && error.status() != 404) throw;
    send_error(error, event);
  }
}

void Realtime::dispatch(const Json& event) {
  const Json& type = required_member(event, "type", kString);
  if (type == "input_audio_buffer.append") return append(event);
  if (type == "input_audio_buffer.commit") return commit();
  if (type == "input_audio_buffer.clear") return clear();
  if (type != "session.update") {
    throw HttpError(400, "invalid_event",
                    "Pinna takes session.update and input_audio_buffer.append, commit and clear",
                    "type");
  }
  RealtimeSettings settings = *settings_;
  settings.update(required_member(event, "session", kObject), service_);
  apply(std::move(settings), "session.updated");
}

void Realtime::apply(RealtimeSettings settings, const char* answer) {
  // Audio that is still queued keeps the turn detection with which it was sent.
  if (has_audio_ && settings.detects_turns != detects_turns_)
    session_->flush([this] { detects_turns_ = settings_->detects_turns; });
  session_->configure(*settings.model, settings.layout, settings.options, settings.pause);
  Json members{{"session", settings.session}};
  Json& input = members["session"]["audio"]["input"];
  if (!settings.detects_turns) input["turn_detection"] = nullptr;
  if (settings.layout.format != pinna::SampleFormat::s16le) input["format"].erase("rate");
  if (!settings.warnings.empty()) members["warnings"] = settings.warnings;
  settings_ = std::make_unique<RealtimeSettings>(std::move(settings));
  if (!has_audio_) detects_turns_ = settings_->detects_turns;
  send(answer, members);
}

void Realtime::append(const Json& event) {
  const auto bytes =
      from_base64(required_member(event, "audio", kString).get_ref<const std::string&>());
  if (!bytes) {
    session_->note_loss();
    throw HttpError(400, "invalid_value", "audio: it must be base64", "audio");
  }
  has_audio_ |= !bytes->empty();
  session_->push(*bytes);
}

// A client that commits waits for a transcript, so it gets one even if there was no speech.
void Realtime::commit() {
  if (!has_audio_)
    throw HttpError(400, "input_audio_buffer_commit_empty", "there is no audio to commit");
  session_->flush([this, before = items_] {
    has_audio_ = false;
    transcribed_ = session_->seconds();
    if (items_ == before || !item_.text.empty() || session_->has_gaps())
      complete_item(transcribed_);
  });
}

// An item that the client has been told of keeps its id, and the next one gets another.
void Realtime::clear() {
  session_->discard([this] {
    items_ += is_speaking_ || !item_.text.empty() ? 1 : 0;
    transcribed_ = session_->seconds();
    item_ = {.start = transcribed_};
    item_languages_.clear();
    has_audio_ = is_speaking_ = false;
    session_->take_completeness();
    send("input_audio_buffer.cleared");
  });
}

void Realtime::on_event(const pinna::LiveEvent& event) {
  using enum pinna::LiveEvent::Type;
  using Ending = pinna::LiveEvent::Ending;
  const double origin = session_->origin();
  transcribed_ = origin + event.heard;
  if (event.type == speech && detects_turns_ && !std::exchange(is_speaking_, true)) {
    item_.start = origin + event.segment.start;
    send("input_audio_buffer.speech_started",
         {{"item_id", item_id()}, {"audio_start_ms", milliseconds(item_.start)}});
  } else if (event.type == words && !event.text.empty()) {
    const std::string delta = continuation_of(item_.text, event.text);
    item_.text += delta;
    send("conversation.item.input_audio_transcription.delta", {{"item_id", item_id()},
                                                               {"content_index", 0},
                                                               {"delta", delta},
                                                               {"pending", event.pending}});
  } else if (event.type == segment) {
    if (!event.segment.text.empty()) item_languages_.push_back(event.segment.language);
    if (!event.segment.speaker.empty() && event.ending != Ending::discard)
      send_speaker(event.segment);
    // A turn that a shutdown cuts off stays open, so that it is reported as failed.
    const bool ends_turn =
        event.ending == Ending::pause || (event.ending == Ending::flush && !is_draining_);
    if (!ends_turn || !detects_turns_) return;
    const double end = origin + event.segment.end;
    send("input_audio_buffer.speech_stopped",
         {{"item_id", item_id()}, {"audio_end_ms", milliseconds(end)}});
    complete_item(end);
  }
}

// A change of format starts another stream, whose speakers must not get the earlier ones' letters.
void Realtime::send_speaker(pinna::Segment segment) {
  const double origin = session_->origin();
  segment.start += origin;
  segment.end += origin;
  segment.speaker += std::to_string(origin);
  Json members = diarized_.next(segment);
  members.erase("type");
  members.update({{"item_id", item_id()}, {"content_index", 0}});
  send("conversation.item.input_audio_transcription.segment", members);
}

void Realtime::complete_item(double end) {
  end_item("completed",
           {{"usage", {{"type", "duration"}, {"seconds", std::max(end - item_.start, 0.0)}}},
            {"languages", languages_json(item_languages_)}},
           end);
}

void Realtime::end_item(const std::string& outcome, Json members, double end) {
  const Json previous = last_committed_;
  last_committed_ = item_id();
  send("input_audio_buffer.committed", {{"item_id", item_id()}, {"previous_item_id", previous}});
  const Json item{{"id", item_id()},
                  {"object", "realtime.item"},
                  {"type", "message"},
                  {"role", "user"},
                  {"status", "completed"},
                  {"content", Json::array({{{"type", "input_audio"}, {"transcript", nullptr}}})}};
  for (const char* type : {"conversation.item.added", "conversation.item.done"})
    send(type, {{"previous_item_id", previous}, {"item", item}});
  members.update({{"item_id", item_id()}, {"content_index", 0}, {"transcript", item_.text}});
  members.update(session_->take_completeness(transcribed_ + kResamplingError));
  send("conversation.item.input_audio_transcription." + outcome, members);
  is_speaking_ = false;
  ++items_;
  item_ = {.start = end};
  item_languages_.clear();
}

}  // namespace server
