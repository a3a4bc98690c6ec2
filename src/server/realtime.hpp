#pragma once

#include "server/realtime_settings.hpp"
#include "server/refusal.hpp"

namespace server {

/// A transcription session of OpenAI's Realtime API, apart from its WebSocket. A wrong event is
/// answered with an error. What its members throw ends the session.
class Realtime {
 public:
  using Send = std::function<void(const std::string&)>;

  Realtime(const LiveService& service, Send send);

  void receive(const std::string& message);
  /// Ends the open item, as a commit would, and takes no more audio.
  void finish();
  /// Gives the last words. The item that this interrupts stays open, for `fail`.
  void cut_off();
  /// Ends the open item, if there is one, as failed.
  void fail(const Refusal& cause);

  LiveSession& session() { return session_; }

  static std::string error_event(const Refusal& refusal, const Json& cause = {});

 private:
  void act_on(const Json& event);
  void apply(RealtimeSettings settings, const char* answer);
  void append(const Json& event);
  void commit();
  void hear(const pinna::LiveEvent& event);
  void complete_item(double end);
  void end_item(const std::string& outcome, Json members, double end);
  void send(const std::string& type, const Json& members = Json::object());
  [[nodiscard]] std::string item_id(int offset = 0) const;

  const LiveService& service_;
  Send send_;
  LiveSession session_;
  RealtimeSettings settings_;
  int items_ = 0;
  pinna::Segment item_;     // Its start, and its text so far.
  bool has_audio_ = false;  // Since the last commit.
  bool is_speaking_ = false;
  bool is_cut_off_ = false;
  double heard_ = 0;
};

}  // namespace server
