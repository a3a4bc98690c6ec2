#pragma once

#include <string>
#include <utility>
#include <vector>

#include "server/service.hpp"

namespace server {

/// One side of a conversation about live speech, as a state machine that does no I/O and never
/// blocks. A connection calls `advance` after each input, after each `Wake`, and when it is due.
class LiveProtocol {
 public:
  virtual ~LiveProtocol() = default;

  /// False while it has input that it cannot act on yet, which holds the client back.
  [[nodiscard]] virtual bool wants_input() const = 0;
  virtual void receive(std::string input) = 0;

  /// Returns when it is next due, or nullopt if the conversation is over. An exception also ends
  /// the conversation, and is then passed to `fail`.
  virtual std::optional<Time> advance(Time now) = 0;
  /// Tells the client why the conversation ends.
  virtual void fail(const HttpError& error) = 0;

  /// Whether it counts as an active request.
  [[nodiscard]] virtual bool is_active() const = 0;

  std::vector<std::string> take_output() { return std::exchange(output_, {}); }

 protected:
  void write(std::string message) { output_.push_back(std::move(message)); }

 private:
  std::vector<std::string> output_;
};

}  // namespace server
