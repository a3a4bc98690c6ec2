#pragma once

#include "server/live_protocol.hpp"
#include "server/live_session.hpp"
#include "server/openai_json.hpp"
#include "server/realtime_settings.hpp"

namespace server {

/// A transcription session of OpenAI's Realtime API. Each input is one WebSocket message. A wrong
/// event is answered with an error, and the session goes on.
class Realtime final : public LiveProtocol {
 public:
  /// The URL's `query` may choose the model to start with.
  Realtime(Service& service, Wake wake, Fields query = {})
      : service_(service), wake_(std::move(wake)), query_(std::move(query)) {}

  [[nodiscard]] bool wants_input() const override { return !message_; }
  void receive(std::string input) override { message_ = std::move(input); }
  std::optional<Time> advance(Time now) override;
  void fail(const HttpError& error) override;
  [[nodiscard]] bool is_active() const override { return session_ && session_->is_active(); }

 private:
  void begin();
  void handle(const std::string& message);
  void dispatch(const Json& event);
  void apply(RealtimeSettings settings, const char* answer);
  void append(const Json& event);
  void commit();
  void clear();
  void on_event(const pinna::LiveEvent& event);
  void send_speaker(pinna::Segment segment);
  void complete_item(double end);
  void end_item(const std::string& outcome, Json members, double end);
  void send(const std::string& type, const Json& members = Json::object());
  void send_error(const HttpError& error, const Json& cause = {});
  [[nodiscard]] std::string item_id() const;

  Service& service_;
  Wake wake_;
  Fields query_;
  std::unique_ptr<LiveSession> session_;
  std::unique_ptr<RealtimeSettings> settings_;
  std::optional<std::string> message_;
  Time last_activity_;
  int items_ = 0;
  Json last_committed_;  // An item's id, or null.
  pinna::Segment item_;  // The open item's start, and its text so far.
  std::vector<std::string> item_languages_;
  DiarizedSegments diarized_{std::vector<std::string>()};
  bool has_audio_ = false;      // Since the last commit.
  bool detects_turns_ = false;  // For the audio that is being transcribed.
  bool is_speaking_ = false;
  bool is_draining_ = false;
  double transcribed_ = 0;  // In seconds of the session.
};

}  // namespace server
