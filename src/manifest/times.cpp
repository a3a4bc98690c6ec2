#include "manifest/times.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "manifest/lines.hpp"
#include "text/unicode.hpp"

namespace pinna::manifest {
namespace {

enum class Role { offset, duration, start, end };

template <class Value>
using Named = std::pair<std::string_view, Value>;

constexpr auto kRoles = std::to_array<Named<Role>>({{"offset", Role::offset},
                                                    {"duration", Role::duration},
                                                    {"start", Role::start},
                                                    {"begin", Role::start},
                                                    {"onset", Role::start},
                                                    {"end", Role::end},
                                                    {"stop", Role::end}});

// Seconds per unit. A sample or a frame has an unknown length, marked by 0.
constexpr auto kUnits = std::to_array<Named<double>>({{"", 1},
                                                      {"s", 1},
                                                      {"sec", 1},
                                                      {"secs", 1},
                                                      {"second", 1},
                                                      {"seconds", 1},
                                                      {"hhmmss", 1},
                                                      {"hmmss", 1},
                                                      {"mmss", 1},
                                                      {"ssmsec", 1},
                                                      {"hhmmssms", 1},
                                                      {"ms", 1e-3},
                                                      {"msec", 1e-3},
                                                      {"msecs", 1e-3},
                                                      {"millis", 1e-3},
                                                      {"millisecond", 1e-3},
                                                      {"milliseconds", 1e-3},
                                                      {"min", 60},
                                                      {"mins", 60},
                                                      {"minutes", 60},
                                                      {"h", 3600},
                                                      {"hr", 3600},
                                                      {"hrs", 3600},
                                                      {"hours", 3600},
                                                      {"sample", 0},
                                                      {"samples", 0},
                                                      {"frame", 0},
                                                      {"frames", 0}});

// A field that holds a time.
struct Time {
  const std::string* name = nullptr;
  const Fields* value = nullptr;
  double unit = 0;
  bool is_plain = false;  // Named just "offset" or "duration", so `use_start_end` never hides it.
};

// Recognises a time field by its name. "Start Time (in ms)", "start_ms" and "startMs" are
// equivalent. A name with an unknown unit in brackets is still a time field, with a unit of 0.
std::optional<std::pair<Role, Time>> as_time(const std::string& written, const Fields& value) {
  std::string name = written;
  for (const std::string_view wide : {"（", "）"}) {
    if (const auto at = name.find(wide); at != std::string::npos)
      name.replace(at, wide.size(), "(");
  }
  std::string letters;
  for (const char c : name) {
    const char lower = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (std::string_view(" _-.,:/()[]").find(c) == std::string_view::npos) letters += lower;
  }
  const auto* role = std::ranges::find_if(
      kRoles, [&](const auto& each) { return letters.starts_with(each.first); });
  if (role == kRoles.end()) return std::nullopt;
  std::string_view rest = std::string_view(letters).substr(role->first.size());
  const bool is_plain = rest.empty() && role->second <= Role::duration;
  const bool says_time = rest.starts_with("time");
  for (const std::string_view filler : {"timestamp", "time", "in"}) {
    if (rest.starts_with(filler)) rest.remove_prefix(filler.size());
  }
  // In "stops" and "start_times", the final "s" is a plural and not a unit.
  const char last = name.back();
  const char before = name[name.size() - 2];
  const auto are_in = [&](char from, char to) {
    return last >= from && last <= to && before >= from && before <= to;
  };
  if (rest.size() == 1 && (are_in('a', 'z') || are_in('A', 'Z'))) return std::nullopt;
  const auto* unit = std::ranges::find(kUnits, rest, &Named<double>::first);
  const std::size_t bracket = name.find_first_of("([");
  if (unit == kUnits.end() && !says_time &&
      (bracket == std::string::npos || !as_time(name.substr(0, bracket), value))) {
    return std::nullopt;
  }
  return std::pair(role->second,
                   Time{&written, &value, unit != kUnits.end() ? unit->second : 0, is_plain});
}

std::optional<double> parse_number(std::string_view text) {
  double number = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, fault] = std::from_chars(std::to_address(text.begin()), end, number);
  return fault == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

// Parses seconds or hours:minutes:seconds. Two parts are rejected, as they could be h:mm or m:ss.
std::optional<double> parse_time(std::string text) {
  std::ranges::replace(text, ',', '.');
  if (std::ranges::count(text, ':') != 2) return parse_number(text);
  std::ranges::replace(text, ':', ',');
  double seconds = 0;
  for (const std::string& part : split_list(text)) {
    const auto number = parse_number(part);
    if (!number || part.starts_with('-')) return std::nullopt;
    seconds = (60 * seconds) + *number;
  }
  return seconds;
}

std::optional<double> seconds_of(const Time& time, bool decimal_comma) {
  constexpr double kMaxSeconds = 1e8;
  if (time.value == nullptr) return std::nullopt;
  const auto reject = [&](const auto&... parts) {
    reject_row("its ", quoted(*time.name), parts...,
               time.is_plain ? "" : "; to ignore that field, use --no-start-end");
  };
  if (time.unit == 0) reject(" is in no known unit of time; give it in seconds");
  std::optional<double> number;
  if (time.value->is_number()) {
    number = time.value->get<double>() * time.unit;
  } else if (time.value->is_string()) {
    const std::string text(trim(time.value->get_ref<const std::string&>()));
    const bool is_clock = text.find(':') != std::string::npos;
    // A comma before the last three digits may be a thousands separator. So may a point in a
    // decimal-comma table, if the unit is milliseconds, which never have three decimals.
    const char mark = text.size() > 4 && text[0] != '0' ? text[text.size() - 4] : ' ';
    if (!is_clock && (decimal_comma ? mark == '.' && time.unit < 1 : mark == ',')) {
      reject(", ", text, ", is ambiguous; write it without a thousands separator");
    }
    const bool has_no_hours = std::ranges::count(text, ':') == 1 &&
                              text::lower_case(*time.name).find("mm:ss") != std::string::npos &&
                              time.name->find_first_of("hH") == std::string::npos;
    number = parse_time(has_no_hours ? "0:" + text : text);
    if (number && !is_clock) *number *= time.unit;
  }
  if (!number || std::isnan(*number) || *number < 0 || *number > kMaxSeconds) {
    reject(" must be a time, such as 12.5 or 0:01:30, not ", quoted(*time.value));
  }
  return number;
}

bool is_blank(const Fields& value) {
  return value.is_null() ||
         (value.is_string() && trim(value.get_ref<const std::string&>()).empty());
}

// Whether the value is not a position in the audio: a date or Unix time, which says when the
// recording was made, or a placeholder for a missing value, such as -1 or "n/a".
bool is_date_or_placeholder(const Fields& value) {
  if (value.is_number()) return value == -1 || value >= 1e9;
  if (!value.is_string()) return false;
  const std::string text = text::lower_case(trim(value.get_ref<const std::string&>()));
  const auto number = parse_number(text);
  if (number) return std::isnan(*number) || *number == -1 || *number >= 1e9;
  const bool is_date = std::ranges::any_of(
      std::string_view("-/."), [&](char mark) { return std::ranges::count(text, mark) >= 2; });
  return is_date || std::ranges::count(std::array{"na", "n/a", "none", "null", "-"}, text) > 0;
}

// Infers the seconds per unit of a row's start and end by comparing their span with its duration.
// SpeechBrain gives start and stop in samples, and nothing else in the row reveals that.
double infer_time_unit(double span, double duration) {
  if (span <= duration + audio::kRounding) return 1;
  for (const double rate : {1000, 8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000}) {
    if (std::abs((span / rate) - duration) < 0.02 * duration) return 1 / rate;
  }
  reject_row(
      "its start and end are further apart than its duration; give them in seconds, or use "
      "--no-start-end");
}

}  // namespace

void read_times(const Fields& fields, bool decimal_comma, std::optional<bool> use_start_end,
                ManifestRow& row) {
  std::array<Time, 4> times;
  const auto field = [&](Role role) -> Time& { return times.at(static_cast<std::size_t>(role)); };
  const auto rank = [](const Time& time) {
    return std::tuple(time.value != nullptr, time.unit > 0, time.is_plain);
  };
  for (const auto& [name, value] : fields.get_ref<const Fields::object_t&>()) {
    const auto found = is_blank(value) ? std::nullopt : as_time(name, value);
    if (!found) continue;
    const auto& [role, time] = *found;
    // Ignore a duration in an unknown unit, such as frames, since it selects no part of the file.
    const bool is_note = role == Role::duration && time.unit == 0;
    if (is_note || (use_start_end == false && !time.is_plain)) continue;
    if (role >= Role::start && is_date_or_placeholder(value)) continue;
    if (rank(time) > rank(field(role))) field(role) = time;
  }
  // In a row with an "onset", "offset" means the end time.
  if (const Time& start = field(Role::start); start.name != nullptr &&
                                              text::lower_case(*start.name).starts_with("onset") &&
                                              field(Role::end).name == nullptr) {
    std::swap(field(Role::offset), field(Role::end));
  }
  row.offset = seconds_of(field(Role::offset), decimal_comma);
  row.duration = seconds_of(field(Role::duration), decimal_comma);
  if (row.duration == 0) row.duration.reset();  // NeMo's way to say "to the end".
  const bool is_settled = row.duration || field(Role::start).name != nullptr;
  if (row.offset && is_settled && !use_start_end.has_value()) return;
  const auto start = seconds_of(field(Role::start), decimal_comma);
  const auto end = seconds_of(field(Role::end), decimal_comma);
  if (!start && !end) return;
  if (row.offset && is_settled) reject_row("it has an offset as well as a start or an end");
  row.may_be_cut = !row.offset && !use_start_end.has_value();
  const double first = start.value_or(row.offset.value_or(0));
  if (end && *end <= first) reject_row("its end is not after its start");
  const double unit =
      end && row.duration && row.may_be_cut ? infer_time_unit(*end - first, *row.duration) : 1;
  row.offset = first * unit;
  if (end) row.duration = (*end - first) * unit;
}

}  // namespace pinna::manifest
