#include "server/net/connections.hpp"

#include <algorithm>

namespace server::net {

void Connections::add(const std::shared_ptr<Connection>& connection) {
  constexpr std::size_t kMaxConnections = 512;  // Twice the highest --max-requests.
  const std::scoped_lock lock(mutex_);
  std::erase_if(open_, [](const auto& each) { return each.expired(); });
  if (open_.size() >= kMaxConnections) {
    const auto oldest = std::ranges::min_element(open_, {}, [](const auto& weak) {
      const auto each = weak.lock();
      return each ? std::pair(each->state() == Connection::State::active, each->state_since())
                  : std::pair(false, Time::min());
    });
    if (const auto evicted = oldest->lock()) evicted->abort();
    open_.erase(oldest);
  }
  open_.push_back(connection);
}

std::vector<std::shared_ptr<Connection>> Connections::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Connection>> connections;
  for (const auto& weak : open_) {
    if (auto connection = weak.lock()) connections.push_back(std::move(connection));
  }
  return connections;
}

}  // namespace server::net
