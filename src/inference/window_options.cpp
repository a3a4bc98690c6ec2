#include "inference/window_options.hpp"

#include <algorithm>

#include "base/range.hpp"
#include "editing/house_style.hpp"
#include "options/check.hpp"
#include "text/language_names.hpp"
#include "text/language_tag.hpp"

namespace pinna::inference {
namespace {

constexpr std::size_t kRescoredHypotheses = 32;
// A wider beam threshold, since the search cannot tell which hypotheses rescoring will prefer.
constexpr double kRescoredThreshold = 20;

constexpr const char* kDigitsAreEnglish = "digits has no effect in any language but English";

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

void choose_target(const Capabilities& model, const TranscribeOptions& options,
                   search::WindowOptions& window) {
  if (options.task == Task::translate) window.target_language = "en";
  if (options.target_language.empty()) return;
  const std::string code = text::canonical_code(text::LanguageTag(options.target_language).code);
  if (options.task == Task::translate && code != "en") {
    refuse("the task translate gives English, but target_language is ", code);
  }
  if (std::ranges::count(model.target_languages, code) == 0) {
    refuse(model.name, " cannot translate into \"", code,
           "\", only into: ", join(model.target_languages, " "));
  }
  if (options.digits && code != "en") refuse(kDigitsAreEnglish);
  window.target_language = code;
}

void choose_language(const Capabilities& model, const TranscribeOptions& options,
                     search::WindowOptions& window) {
  const bool detects = model.language_choice == LanguageChoice::search;
  if (options.language == "auto") {
    if (!options.language_per_window) window.language = model.default_language;
    window.detect_language = detects && window.language.empty();
    if (const std::string& target = window.target_language; !target.empty() && target != "en") {
      window.allowed_languages = {"en", target};
    }
    if (!detects && model.languages.size() == 1) window.language = model.languages.front();
    return;
  }
  std::vector<std::string> codes;
  for (const std::string& given : split_list(options.language)) {
    text::LanguageTag tag(given);
    // A fine-tune may have added a language such as "zh-tw".
    if (std::ranges::count(model.languages, given) > 0) tag.code = given;
    if (!model.languages.empty() && std::ranges::count(model.languages, tag.code) == 0) {
      tag.code = text::canonical_code(tag.code);
    }
    if (std::ranges::count(codes, tag.code) == 0) codes.push_back(tag.code);
    if (tag.script != text::ChineseScript::any) window.script = tag.script;
  }
  text::in_script("", window.script);  // Fails early in a build that cannot convert scripts.
  if (options.digits && window.target_language.empty() && std::ranges::count(codes, "en") == 0) {
    refuse(kDigitsAreEnglish);
  }
  if (codes.size() > 1 && !detects) {
    refuse(
        model.name,
        " cannot detect a language among several; multilingual Whisper, Canary and Qwen3-ASR can");
  }
  for (const std::string& code : codes) {
    if (model.languages.empty() || std::ranges::count(model.languages, code) > 0) continue;
    auto known = model.languages;
    std::ranges::sort(known);
    refuse("this model has no language \"", code, "\"; it has: ", join(known, " "));
  }
  for (const std::string& code : codes) model.require_translation(code, window.target_language);
  if (codes.size() > 1) {
    window.detect_language = true;
    window.allowed_languages = codes;
  } else if (options.language_per_window) {
    refuse("a language for each window needs auto or a list of languages");
  } else {
    window.language = codes.front();
    if (!model.letters.empty() && !text::can_write(model.letters, window.language)) {
      refuse("the vocabulary of this ", model.name, " cannot write the language ", window.language);
    }
  }
}

search::LmOptions lm_options(const Capabilities& model, const LanguageModels& lm,
                             const TranscribeOptions& options) {
  if (!lm.ngrams && !lm.has_neural) {
    if (!options.lm_weight && !options.word_bonus) return {};
    refuse("lm_weight and word_bonus have no effect without a language model");
  }
  return {.ngrams = lm.ngrams,
          .weights = {options.lm_weight.value_or(model.search.lm_weights.weight),
                      options.word_bonus.value_or(model.search.lm_weights.word_bonus)},
          .rescores = lm.has_neural || !model.search.fuses_ngrams};
}

void choose_beam(const Capabilities& model, const TranscribeOptions& options,
                 search::WindowOptions& window) {
  check_range("beam_size", options.beam_size, 0, model.search.max_beam);
  check_range("nbest", options.nbest, 0, model.search.max_beam);
  const search::LmOptions& lm = window.lm;
  // Greedy search cannot take back the start of a hotword that turns out not to be spoken.
  const bool needs_beam = options.nbest > 0 ||
                          (!options.hotwords.empty() && !model.search.prompts_hotwords) ||
                          !options.lexicon.empty() || lm.ngrams || lm.rescores;
  const int default_size =
      std::max(needs_beam ? std::max(model.search.default_beam, options.nbest) : 1,
               model.search.checkpoint_beam);
  const int size = options.beam_size > 0 ? options.beam_size : default_size;
  if (size == 1 && options.beam_threshold)
    refuse("beam_threshold has no effect without beam search");
  if (size == 1 && lm.rescores) {
    refuse("with a beam size of 1 the language model has nothing to choose from");
  }
  if (options.nbest > size) {
    refuse("nbest is ", options.nbest, ", which takes a beam size of at least that");
  }
  window.is_beam_adaptive = options.beam_size == 0 && size == 1 && model.search.adaptive_beam > 1;
  window.beam_size = window.is_beam_adaptive ? model.search.adaptive_beam : size;
  window.beam_threshold =
      options.beam_threshold.value_or(lm.rescores ? kRescoredThreshold : window.beam_threshold);
  const std::size_t needed = lm.rescores ? kRescoredHypotheses : (lm.ngrams ? 1 : 0);
  window.hypotheses = std::min(std::max<std::size_t>(options.nbest, needed), window.beam_size);
}

}  // namespace

search::WindowOptions window_options(const Model& model, const LanguageModels& lm,
                                     const TranscribeOptions& options) {
  options::check(options);
  const Capabilities& capabilities = model.capabilities();
  TranscribeOptions asked;
  for (const auto& option : transcribe_option_table()) {
    if (option.is_default(options)) continue;
    const bool is_list = option.type == OptionType::list;
    const OptionValue value = is_list ? OptionValue() : option.get(options);
    capabilities.require(option, value);
    if (!is_list) option.set(asked, value);
  }
  asked.word_timestamps |= !options.speakers.empty();
  search::WindowOptions window{.asked = std::make_shared<TranscribeOptions>(std::move(asked)),
                               .lm = lm_options(capabilities, lm, options)};
  choose_target(capabilities, options, window);
  choose_language(capabilities, options, window);
  choose_beam(capabilities, options, window);
  model.steer(options, window);
  editing::HouseStyle style{options.fillers, editing::Spellings(options.replace, options.hotwords)};
  if (style.changes_text()) window.style = std::make_shared<editing::HouseStyle>(std::move(style));
  return window;
}

audio::Choice audio_choice(const TranscribeOptions& options) {
  audio::Choice choice{options.channel,
                       options.split_channels ? audio::Channels::labelled : audio::Channels::apart,
                       options.audio_track};
  if (options.language == "auto") return choice;
  choice.wants_language = [given = split_list(options.language)](std::string_view label) {
    const auto code = [](std::string_view tag) {
      return text::canonical_code(text::LanguageTag(tag).code);
    };
    return std::ranges::count(given, code(label), code) > 0;
  };
  return choice;
}

TranscribeOptions in_effect(TranscribeOptions options, const search::WindowOptions& window) {
  options.beam_size = window.is_beam_adaptive ? 0 : static_cast<int>(window.beam_size);
  options.beam_threshold = window.beam_threshold;
  options.lm_weight = window.lm.weights.weight;
  options.word_bonus = window.lm.weights.word_bonus;
  return options;
}

}  // namespace pinna::inference
