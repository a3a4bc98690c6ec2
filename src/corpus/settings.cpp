#include "corpus/settings.hpp"

#include "base/strings.hpp"
#include "hub/checkpoint.hpp"
#include "text/unicode.hpp"

namespace pinna::corpus {
namespace {

Settings word_list(std::vector<std::string> words) {
  if (words.empty()) return nullptr;
  std::ranges::sort(words);
  std::string all;
  for (const std::string& word : words) (all += word) += '\n';
  return named(concat("a list of ", words.size()), all);
}

Settings essence(const Settings& value) {
  return value.contains("fingerprint") ? value["fingerprint"] : value;
}

std::string shown(const Settings& value) {
  if (value.is_null()) return "none";
  const Settings& name = value.contains("name") ? value["name"] : value;
  return value.is_object() && name.is_string() ? name.get<std::string>() : name.dump();
}

}  // namespace

Settings named(const std::string& name, std::string_view content) {
  return {{"name", text::valid_utf8(name)}, {"fingerprint", hub::fingerprint(content)}};
}

Settings option_settings(const TranscribeOptions& options, const engine::WindowOptions& window) {
  return {{"language", text::valid_utf8(options.language)},
          {"language_per_window", options.language_per_window},
          {"task", to_string(options.task)},
          {"timestamps", options.timestamps},
          {"word_timestamps", options.word_timestamps},
          {"vad", options.vad},
          {"vad_threshold", options.vad_threshold},
          {"safeguards", options.safeguards},
          {"beam_size", window.beam_size},
          {"beam_threshold", window.beam_threshold},
          {"prompt", options.prompt},
          {"hotwords", word_list(options.hotwords)},
          {"hotword_boost", options.hotword_boost},
          {"lexicon", word_list(options.lexicon)},
          {"channel", options.channel},
          {"split_channels", options.split_channels},
          {"lm_weight", window.lm.weights.weight},
          {"word_bonus", window.lm.weights.word_bonus},
          {"nbest", options.nbest},
          {"itn", options.itn}};
}

std::string differences(const Settings& before, const Settings& now) {
  std::vector<std::string> found;
  for (const auto& [name, was] : before.items()) {
    const Settings is = now.value(name, Settings());
    if (essence(was) == essence(is)) continue;
    found.push_back(concat(name, " was ", shown(was), " and is ", shown(is),
                           shown(was) == shown(is) ? " with another content" : ""));
  }
  return join(found, "; ");
}

}  // namespace pinna::corpus
