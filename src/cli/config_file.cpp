#include "cli/config_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/slips.hpp"

namespace cli {
namespace {

using Json = nlohmann::json;

std::string option_name(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key;
}

// Drops a trailing ".0", since some programs write integers as floats.
std::string as_word(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  const std::string word = value.dump();
  return word.ends_with(".0") ? word.substr(0, word.size() - 2) : word;
}

// An option that may be given several times also takes a list.
std::vector<std::string> words_of(const std::string& key, const Json& value,
                                  const CLI::Option& option) {
  const bool is_switch = option.get_expected_min() == 0;
  const bool repeats = !is_switch && option.get_expected_max() > 1;
  std::vector<std::string> words;
  for (const Json& item :
       repeats&& value.is_array() && !value.empty() ? value : Json::array({value})) {
    const bool is_word = item.is_number() || (item.is_string() && !as_word(item).empty());
    if (is_switch ? !item.is_boolean() : !is_word) {
      throw CLI::ConfigError("the config key \"" + key + "\" takes " +
                             (is_switch ? "true or false" : "a word or a number") +
                             (repeats ? ", or a list of them" : "") + ", not " + value.dump());
    }
    words.push_back(as_word(item));
  }
  return words;
}

Json parse_object(std::istream& input) {
  constexpr std::size_t kMaxConfigBytes = 1 << 20;
  std::string text(kMaxConfigBytes + 1, 0);
  text.resize(input.read(text.data(), std::ssize(text)).gcount());
  if (text.size() > kMaxConfigBytes)
    throw CLI::ConfigError("the config file is over the limit of 1 MiB");
  std::set<std::string> seen;
  const auto check = [&](int depth, Json::parse_event_t event, Json& key) {
    if (depth > 2) {
      throw CLI::ConfigError("the config file has nested values, which no option takes");
    }
    if (depth == 1 && event == Json::parse_event_t::key && !seen.insert(option_name(key)).second) {
      throw CLI::ConfigError("the config file has the key " + key.dump() + " twice");
    }
    return true;
  };
  try {
    Json json = Json::parse(text, check, true, true);
    if (!json.is_object()) throw CLI::ConfigError("the config file must hold a JSON object");
    return json;
  } catch (const Json::exception& error) {
    throw CLI::ConfigError(std::string("the config file is not JSON in UTF-8: ") + error.what());
  }
}

class JsonConfig final : public CLI::Config {
 public:
  explicit JsonConfig(const CLI::App& app) : app_(app) {}

  // Only needed to write a config file, which the command never does.
  std::string to_config(const CLI::App* /*app*/, bool /*defaults*/, bool /*descriptions*/,
                        std::string /*prefix*/) const override {
    throw CLI::ConfigError("config files are only read");
  }

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    std::vector<CLI::ConfigItem> settings;
    const Json json = parse_object(input);
    const auto is_given = [this](const char* name) {
      const CLI::Option* option = app_.get_option_no_throw(name);
      return option != nullptr && !option->empty();
    };
    for (const auto& [key, value] : json.items()) {
      const std::string name = option_name(key);
      const CLI::Option* option = app_.get_option_no_throw("--" + name);
      if (option == nullptr || !option->get_configurable()) {
        throw CLI::ConfigError("the config file has the unknown key \"" + key + '"' +
                               suggest_option(app_, "--" + name));
      }
      const std::vector<std::string> words = words_of(key, value, *option);
      const std::string opposite = name.starts_with("no-") ? name.substr(3) : "no-" + name;
      const CLI::Option* other = app_.get_option_no_throw("--" + opposite);
      if (other != nullptr && !other->empty()) continue;  // The command line wins.
      if (name.starts_with("output") &&
          std::ranges::any_of(std::array{"--output", "--output-dir", "--output-file"}, is_given))
        continue;
      // Setting a flag to false sets its --no- counterpart, if there is one.
      const bool turns_off = value == false;
      if (turns_off && (other == nullptr || name.starts_with("no-"))) continue;
      CLI::ConfigItem& item = settings.emplace_back();
      item.name = turns_off ? opposite : name;
      item.inputs = turns_off ? std::vector<std::string>{"true"} : words;
    }
    return settings;
  }

 private:
  const CLI::App& app_;
};

}  // namespace

std::shared_ptr<CLI::Config> make_json_config(const CLI::App& app) {
  return std::make_shared<JsonConfig>(app);
}

}  // namespace cli
