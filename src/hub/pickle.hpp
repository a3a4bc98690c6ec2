#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "hub/byte_reader.hpp"

namespace pinna::hub {

/// Parses a Python pickle into inert objects. A call is only recorded, with its function's name and
/// its arguments; nothing is ever imported or run.
class Unpickler {
 public:
  enum class Kind { other, integer, string, global, sequence, dictionary, call, persistent };

  struct Object {
    Kind kind = Kind::other;
    std::int64_t integer = 0;
    std::string text = {};  ///< A string's value, or "module.name" of a global or a call.
    std::vector<const Object*> items = {};  ///< Elements, or a call's or persistent ID's arguments.
    std::map<std::string, const Object*> entries = {};  ///< Dictionary entries with string keys.
  };

  /// Reads one pickle from `in`. The result lives as long as this `Unpickler`.
  const Object& read(ByteReader& in);
  [[nodiscard]] const std::deque<Object>& objects() const { return objects_; }

 private:
  class Machine;

  std::deque<Object> objects_;
};

}  // namespace pinna::hub
