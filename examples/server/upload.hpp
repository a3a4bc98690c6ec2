#pragma once

#include <cstdio>

#include "server/parameters.hpp"
#include "server/server.hpp"

namespace httplib {
class ContentReader;
}

namespace server {

inline constexpr std::size_t kFormBytes = 1 << 20;  ///< Room for all but the audio.

/// A request's form. The audio is in a file with no name, which goes with its last descriptor.
struct Upload {
  Fields fields;
  std::shared_ptr<std::FILE> audio;
};

/// Throws a `Refusal`.
Upload receive(const httplib::ContentReader& read, const Options& limits);

}  // namespace server
