#include "server/net/connections.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace server::net {
namespace {

// Half of the process's descriptors are left for uploads and models.
std::size_t max_connections() {
  constexpr rlim_t kMaxConnections = 512;  // Twice the highest --max-requests.
  rlimit files{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<rlim_t>(files.rlim_cur / 2, 1, kMaxConnections);
}

}  // namespace

void Connections::add(const std::shared_ptr<Connection>& connection) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(open_, [](const auto& each) { return each.expired(); });
  if (open_.size() >= max_connections()) {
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
