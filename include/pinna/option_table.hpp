// The options by name. The command, config files, Python, the server, encoded files and corpus jobs
// all take theirs from these tables, and so can a binding of your own.

#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pinna/export.hpp"
#include "pinna/options.hpp"

namespace pinna {

enum class OptionType {
  flag,     ///< `bool`
  integer,  ///< `std::int64_t`
  bytes,    ///< `std::int64_t`
  number,   ///< `double`
  text,     ///< `std::string`
  choice,   ///< `std::string`, one of `OptionInfo::choices`
  list,     ///< `std::vector<std::string>`
};

/// It is empty for an optional number that is not set.
using OptionValue =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>>;

/// Limits a number's value, a text's bytes or a list's length.
struct OptionRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  bool excludes_most = false;
};

/// What changes with an option.
enum class Affects {
  execution,  ///< Where and how fast the work is done. A corpus job may resume with another value.
  text,       ///< The transcript.
  encoder,    ///< The encoder's output too, so an encoded file fixes it.
};

struct OptionInfo {
  std::string_view name;  ///< The member's.
  std::string_view help;
  Affects affects = Affects::execution;
  OptionRange range = {};
  std::string_view only_for = {};  ///< The models that take it, where not all do.
  char letter = 0;                 ///< Its short flag, if it has one.
  bool is_path = false;            ///< A text that may name a file or a folder.
  /// Reads a list from a file.
  std::vector<std::string> (*read_list)(const std::filesystem::path&) = nullptr;

  // These follow from the member's type.
  OptionType type = OptionType::flag;
  std::vector<std::string_view> choices = {};

  bool bears_on_speakers = false;  ///< It also has an effect where no words are sought.
};

/// One member of `Options`.
template <class Options>
struct Option : OptionInfo {
  struct Access {
    OptionValue (*get)(const Options&);
    void (*set)(const OptionInfo&, Options&, OptionValue);
    bool (*is_default)(const Options&);
    void (*check)(const OptionInfo&, const Options&);
  };

  [[nodiscard]] OptionValue get(const Options& options) const { return access.get(options); }
  /// Throws `invalid_argument` for a value of another type, or an unknown choice.
  void set(Options& options, OptionValue value) const {
    access.set(*this, options, std::move(value));
  }
  [[nodiscard]] bool is_default(const Options& options) const { return access.is_default(options); }
  /// Throws `invalid_argument` if the value is outside the range.
  void check(const Options& options) const { access.check(*this, options); }

  Access access;
};

/// Every member but the callbacks and `ModelOptions::preload`.
PINNA_API std::span<const Option<ModelOptions>> model_option_table();
PINNA_API std::span<const Option<TranscribeOptions>> transcribe_option_table();

/// Null if the table has no option of that name.
template <class Options>
const Option<Options>* find_option(std::span<const Option<Options>> table, std::string_view name) {
  for (const Option<Options>& option : table) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

}  // namespace pinna
