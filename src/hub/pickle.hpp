#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "hub/byte_reader.hpp"

namespace pinna::hub {

/// Reads Python's pickles as a description of objects. A call is noted with the name of its
/// function and its arguments; nothing is ever looked up or run.
class Unpickler {
 public:
  enum class Kind { other, integer, string, global, sequence, dictionary, call, persistent };

  struct Object {
    Kind kind = Kind::other;
    std::int64_t integer = 0;
    std::string text = {};  ///< Of a string, or "module.name" of a global or a call.
    std::vector<const Object*> items = {};  ///< Also the arguments of a call or a persistent ID.
    std::map<std::string, const Object*> entries = {};  ///< Those with strings for keys.
  };

  /// Takes one pickle from `in`. The result lives as long as this.
  const Object& read(ByteReader& in);
  [[nodiscard]] const std::deque<Object>& objects() const { return objects_; }

 private:
  class Machine;

  std::deque<Object> objects_;
};

}  // namespace pinna::hub
