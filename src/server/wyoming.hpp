#pragma once

#include "server/live_protocol.hpp"
#include "server/live_session.hpp"
#include "server/parameters.hpp"

namespace server {

/// Speech to text in the Wyoming protocol, for Home Assistant. The input is bytes in any pieces. An
/// event is a line of JSON, followed by as many bytes of further JSON and of audio as it states.
class Wyoming final : public LiveProtocol {
 public:
  Wyoming(Service& service, Wake wake) : service_(service), wake_(std::move(wake)) {}

  [[nodiscard]] bool wants_input() const override { return !is_busy(); }
  void receive(std::string input) override { input_ += input; }
  std::optional<Time> advance(Time now) override;
  void fail(const HttpError& error) override;
  [[nodiscard]] bool is_active() const override { return session_ != nullptr; }

 private:
  struct Event {
    std::string type;
    Json data = Json::object();
    std::size_t data_bytes = 0;
    std::size_t payload_bytes = 0;
  };

  [[nodiscard]] bool is_busy() const { return session_ && session_->is_busy(); }
  bool handle_next_event();
  void dispatch(const Event& event);
  void set_options(const Json& data);
  void begin();
  bool set_layout(const pinna::SampleLayout& layout);
  void finish();
  void cut_off(const HttpError& cause);
  void send(const char* type, const Json& data = Json::object());

  Service& service_;
  Wake wake_;
  std::string input_;
  std::optional<Event> event_;  // Its header has been read, and the rest is awaited.
  std::optional<Time> last_activity_;
  std::optional<Time> shutdown_deadline_;

  // The state of the current request, from `transcribe` to `transcript`.
  ServedModel* model_ = &service_.models.first();
  Fields fields_;
  std::vector<std::string> phrases_;
  std::optional<pinna::SampleLayout> layout_;
  std::string text_;
  std::string language_;
  std::vector<std::string> warnings_;
  bool is_ending_ = false;  // No more audio is taken.
  bool is_finished_ = false;
  std::unique_ptr<LiveSession> session_;
};

}  // namespace server
