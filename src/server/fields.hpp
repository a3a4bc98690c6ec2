// The named values of a form, a query or a message's headers, and the parsing of one value.

#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace server {

/// Names and values, in order. A name may repeat.
using Fields = std::vector<std::pair<std::string, std::string>>;

/// Throws a 400 that names the parameter.
[[noreturn]] void refuse_parameter(const std::string& name, const std::string& cause,
                                   const char* code = "unsupported_value");
[[noreturn]] void refuse_unknown_parameter(const std::string& name);

template <class Number>
Number parse_number(const std::string& name, const std::string& value) {
  Number parsed = 0;
  const char* end = value.data() + value.size();
  const auto [stop, problem] = std::from_chars(value.data(), end, parsed);
  if (problem == std::errc() && stop == end) return parsed;
  refuse_parameter(
      name, std::is_integral_v<Number> ? "it must be a whole number" : "it must be a number");
}

/// The percent-decoded path and query of a request's target.
std::string path_of(std::string_view target);
Fields query_of(std::string_view target);

/// Cuts `text` to a length that any proxy takes, and replaces what a header cannot hold.
std::string as_header_value(std::string_view text);

}  // namespace server
