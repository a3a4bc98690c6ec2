#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace server {

/// Gives each connection a thread, and sees that one which is not being served keeps no other out.
/// It is *waiting* while it sends its headers, the body of a refused request, or nothing.
class Connections {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Connections(std::size_t most) : most_(most) {}
  /// Gives answers that are on their way a moment, and then hangs up on all.
  ~Connections();
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  /// Closes the socket after `serve`. With too many, it hangs up on the one that has waited
  /// longest.
  void start(int socket, std::function<void()> serve);

  // These two are for a connection's own thread.
  void mark_served();
  void mark_waiting();

  void hang_up_on_those_waiting_for(std::chrono::seconds limit);

 private:
  struct State {
    std::optional<Clock::time_point> waiting_since = Clock::now();
    bool is_hung_up = false;
  };

  void make_room();
  void end(int socket);

  std::size_t most_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<int, State> open_;
};

}  // namespace server
