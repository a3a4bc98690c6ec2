#pragma once

#include <cstdio>

#include "server/parameters.hpp"
#include "server/server.hpp"
#include "server/spool.hpp"

namespace httplib {
class ContentReader;
}

namespace server {

inline constexpr std::size_t kFormBytes = 1 << 20;  ///< Room for all but the audio.

/// A request's form.
struct Upload {
  Fields fields;
  std::optional<Spool> audio;
};

/// Throws a `Refusal`.
Upload receive(const httplib::ContentReader& read, const Options& limits);

}  // namespace server
