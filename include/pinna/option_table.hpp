// Access to options by name. The command, config files, Python, the server, encoded files and
// corpus jobs all use these tables, and so can your own binding.

#pragma once

#include <algorithm>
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

/// An option's value. `std::monostate` is an optional number that is not set.
using OptionValue =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>>;

/// Bounds on a number's value, a string's size in bytes or a list's length.
struct OptionRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  bool excludes_most = false;
};

/// What an option's value affects.
enum class Affects {
  execution,  ///< Placement, speed and rounding. A corpus job may resume with another value.
  text,       ///< The transcript.
  encoder,    ///< The encoder's output too, so decoding an encoded file cannot change it.
};

/// The kinds of work that an option may apply to.
enum class Use {
  transcribe,  ///< Transcribing a recording, or decoding an encoded one.
  live,        ///< A live stream.
  align,       ///< Timing a text that is already known.
  encode,      ///< Running only the encoder.
  speakers,    ///< Diarization without transcription.
  detect,      ///< Detecting the language and the speech.
  serve,       ///< The server's defaults, and the parameters of its requests.
};

struct OptionInfo {
  [[nodiscard]] bool applies_to(Use use) const { return std::ranges::count(uses, use) > 0; }

  std::string_view name;  ///< The struct member's name.
  std::string_view help;
  Affects affects = Affects::execution;
  OptionRange range = {};
  std::string_view only_for = {};  ///< The models that accept it; empty if all do.
  char letter = 0;                 ///< Its short flag, if it has one.
  bool is_path = false;            ///< The string may name a file or a folder.
  /// Reads a list option's value from a file.
  std::vector<std::string> (*read_list)(const std::filesystem::path&) = nullptr;

  // Derived from the member's type.
  OptionType type = OptionType::flag;
  std::vector<std::string_view> choices = {};

  std::vector<Use> uses = {Use::transcribe, Use::live, Use::align, Use::serve};
};

/// A table row: the description and accessors of one member of `Options`.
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

/// The tables have a row for every member except the callbacks, `ModelOptions::preload` and
/// `TranscribeOptions::known_speakers`.
PINNA_API std::span<const Option<ModelOptions>> model_option_table();
PINNA_API std::span<const Option<TranscribeOptions>> transcribe_option_table();

/// Returns the option named `name`, or null if the table has none.
template <class Options>
const Option<Options>* find_option(std::span<const Option<Options>> table, std::string_view name) {
  for (const Option<Options>& option : table) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

}  // namespace pinna
