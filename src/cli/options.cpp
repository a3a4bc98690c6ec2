#include "cli/options.hpp"

#include <cmath>
#include <cstdlib>
#include <sstream>

namespace cli {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> fields;
  std::istringstream stream(text + separator);
  for (std::string field; std::getline(stream >> std::ws, field, separator);)
    fields.push_back(field.substr(0, field.find_last_not_of(" \t") + 1));
  return fields;
}

std::string lower_case(std::string text) {
  for (char& each : text) each = std::tolower(each, std::locale::classic());
  return text;
}

// CLI11's own sizes take no fractions, and its other units keep only six digits.
std::size_t parse_size(const std::string& option, const std::string& size) {
  static const std::map<std::string, double> units{
      {"", 1},        {"k", 0x1p10},   {"kb", 0x1p10}, {"kib", 0x1p10}, {"m", 0x1p20},
      {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},  {"gib", 0x1p30}};
  char* rest = nullptr;
  const double number = std::strtod(size.c_str(), &rest);
  const auto unit = units.find(lower_case(split(rest, '\0').front()));
  const double bytes = unit == units.end() ? 0 : number * unit->second;
  if (std::isnan(bytes) || bytes < 1 || bytes > 0x1p60) {
    throw CLI::ValidationError(option, size + " is not a size such as 2G or 600M");
  }
  return static_cast<std::size_t>(bytes);
}

CLI::Option* add_path(CLI::App& app, const std::string& names, std::filesystem::path& target,
                      const std::string& type, const std::string& description) {
  return app.add_option(names, target, description)->type_name(type)->default_str("");
}

CLI::Validator existing_file() {
  return CLI::Validator(CLI::ExistingFile).description("");
}

void add_timings(CLI::App& app, bool& target) {
  app.add_flag("--timings", target, "Print the time of each stage to standard error");
}

}  // namespace cli
