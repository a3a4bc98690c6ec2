#include "server/connections.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace server {
namespace {

thread_local int own_socket = -1;

}  // namespace

Connections::~Connections() {
  constexpr std::chrono::seconds kGrace{3};
  std::unique_lock lock(mutex_);
  const auto are_gone = [this] { return open_.empty(); };
  for (const int direction : {SHUT_RD, SHUT_RDWR}) {
    for (const auto& [socket, state] : open_) ::shutdown(socket, direction);
    ended_.wait_for(lock, kGrace, are_gone);
  }
  ended_.wait(lock, are_gone);
}

void Connections::make_room() {
  const auto is_live = [](const auto& each) { return !each.second.is_hung_up; };
  if (static_cast<std::size_t>(std::ranges::count_if(open_, is_live)) <= most_) return;
  auto& [socket, state] = *std::ranges::min_element(open_, {}, [](const auto& each) {
    const auto& [since, is_hung_up] = each.second;
    return std::pair(is_hung_up, since.value_or(Clock::time_point::max()));
  });
  ::shutdown(socket, SHUT_RDWR);
  state.is_hung_up = true;
}

void Connections::start(int socket, std::function<void()> serve) {
  {
    const std::scoped_lock lock(mutex_);
    open_[socket] = {};
    make_room();
  }
  try {
    std::thread([this, socket, work = std::move(serve)] {
      own_socket = socket;
      try {
        work();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the client sees it close.
      }
      end(socket);
    }).detach();
  } catch (const std::system_error&) {  // There is no thread to be had.
    end(socket);
  }
}

// Under the lock, or another connection could have its number by the time that it is hung up on.
void Connections::end(int socket) {
  const std::scoped_lock lock(mutex_);
  ::shutdown(socket, SHUT_RDWR);
  ::close(socket);
  open_.erase(socket);
  ended_.notify_all();
}

void Connections::mark_served() {
  const std::scoped_lock lock(mutex_);
  open_.at(own_socket).waiting_since.reset();
}

void Connections::mark_waiting() {
  const std::scoped_lock lock(mutex_);
  open_.at(own_socket).waiting_since = Clock::now();
}

// Only reading is stopped, since an answer may still be on its way to a slow client.
void Connections::hang_up_on_those_waiting_for(std::chrono::seconds limit) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [socket, state] : open_) {
    if (!state.waiting_since) continue;
    const auto waited = Clock::now() - *state.waiting_since;
    if (waited > limit) ::shutdown(socket, waited > 2 * limit ? SHUT_RDWR : SHUT_RD);
  }
}

}  // namespace server
