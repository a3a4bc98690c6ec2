#pragma once

#include <mutex>
#include <vector>

#include "server/net/connection.hpp"

namespace server::net {

/// The open connections. Thread-safe.
class Connections {
 public:
  /// Beyond the limit, aborts the connection that has gone longest without being active, so that
  /// slow clients keep nobody out.
  void add(const std::shared_ptr<Connection>& connection);
  std::vector<std::shared_ptr<Connection>> all();

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<Connection>> open_;
};

}  // namespace server::net
