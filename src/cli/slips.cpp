#include "cli/slips.hpp"

#include <filesystem>
#include <map>
#include <pinna/error.hpp>
#include <pinna/messages.hpp>

namespace cli {

std::string suggest_option(const CLI::App& app, const std::string& word) {
  std::map<std::string, std::string> meanings{{"--compute-type", "--precision"},
                                              {"--fp16", "--precision"},
                                              {"--initial-prompt", "--prompt"},
                                              {"--lang", "--language"},
                                              {"--max-line-count", "--max-lines"},
                                              {"--output-format", "--format"},
                                              {"--translate", "--task"}};
  std::erase_if(meanings,
                [&](const auto& each) { return app.get_option_no_throw(each.second) == nullptr; });
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) meanings["--" + name] = "--" + name;
  }
  std::vector<std::string> known;
  known.reserve(meanings.size());
  for (const auto& each : meanings) known.push_back(each.first);
  const std::string nearest = pinna::nearest_name(word.substr(0, word.find('=')), known);
  return nearest.empty() ? "" : "; did you mean " + meanings[nearest] + '?';
}

void check_not_a_command(const std::string& word, std::span<const std::string> commands) {
  std::error_code unknown;
  if (word.find_first_of("./-") != std::string::npos || std::filesystem::exists(word, unknown))
    return;
  const std::string hint = word == "help" || word == "version"
                               ? "; did you mean --" + word + '?'
                               : pinna::did_you_mean(word, commands);
  if (hint.empty()) return;
  throw pinna::Error(pinna::ErrorCode::invalid_argument,
                     "there is no command or file " + word + hint);
}

}  // namespace cli
