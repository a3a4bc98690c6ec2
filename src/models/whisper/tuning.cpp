#include "models/whisper/tuning.hpp"

#include <algorithm>

#include "text/byte_level.hpp"
#include "text/language_tag.hpp"
#include "text/unicode.hpp"

namespace pinna::whisper {
namespace {

constexpr std::int64_t kEnglishVocabulary = 51864;

// Maps "<|de|>" to "de".
std::string without_marks(std::string token) {
  std::erase_if(token, [](char c) { return c == '<' || c == '|' || c == '>'; });
  return token == "iw" ? "he" : text::lower_case(token);  // Hebrew's old code, in early models.
}

void read_languages(const JsonFile& generation, search::WhisperRules& rules) {
  std::vector<std::pair<std::int32_t, std::string>> all;
  for (const auto& [name, token] :
       generation.get<std::map<std::string, std::int32_t>>("lang_to_id", {})) {
    if (token <= rules.start || token >= std::ssize(rules.tokens) ||
        rules.timestamps.contains(token)) {
      generation.reject("lang_to_id", concat("gives ", name, " a non-language token"));
    }
    all.emplace_back(token, name);
  }
  if (all.empty()) {
    for (std::int32_t token = rules.start + 1; token < rules.translate; ++token) {
      all.emplace_back(token, rules.tokens[token]);
    }
  }
  std::ranges::sort(all);
  for (const auto& [token, name] : all) {
    rules.languages.push_back(token);
    rules.language_codes.push_back(without_marks(name));
  }
}

void read_task_and_language(const JsonFile& generation, Config& config) {
  config.rules.translates = generation.get<std::string>("task", "") == "translate";
  if (!config.rules.translates) generation.require("task", "transcribe");
  if (!generation.has("language")) return;
  const std::string given = without_marks(generation.get<std::string>("language"));
  for (const std::string& code : {given, text::LanguageTag(given).code}) {
    if (std::ranges::count(config.rules.language_codes, code) == 0) continue;
    config.language = code;
    return;
  }
  generation.reject("language", "is none of the model's languages");
}

// Like transformers, this ignores a list that does not start at position 1.
void read_forced_decoder_ids(const JsonFile& file, Config& config) {
  constexpr const char* kKey = "forced_decoder_ids";
  search::WhisperRules& rules = config.rules;
  const auto forced = file.get<std::vector<std::pair<int, nlohmann::json>>>(kKey, {});
  if (forced.empty() || forced.front().first != 1) return;
  for (int expected = 1; const auto& [position, token] : forced) {
    if (position != expected++) file.reject(kKey, "skips a position");
    const auto language = std::find(rules.languages.begin(), rules.languages.end(), token);
    if (language != rules.languages.end()) {
      config.language = rules.language_codes[language - rules.languages.begin()];
    } else if (token == rules.translate) {
      rules.translates = true;
    } else if (!token.is_null() && token != rules.start && token != rules.transcribe &&
               token != rules.no_timestamps) {
      file.reject(kKey, concat("forces ", token.dump(), ", which is not a language or task token"));
    }
  }
}

bool is_timestamp(const std::string& token) {
  return token.size() > 4 && token.starts_with("<|") && token.ends_with("|>") &&
         token.find_first_not_of("0123456789.", 2) == token.size() - 2;
}

// An added token is usually plain text, but may be byte-level encoded like the base vocabulary.
std::string added_spelling(const std::string& token) {
  std::string bytes = text::byte_level_bytes(token);
  const bool is_text = text::valid_utf8(bytes) == bytes &&
                       std::ranges::none_of(bytes, [](unsigned char byte) { return byte < ' '; });
  if (is_text) return bytes;
  return token;
}

// The model may also emit an added special token, which is left out of the text.
void read_added_words(const JsonFile& file, const text::Vocabulary& vocabulary,
                      search::WhisperRules& rules) {
  for (std::int32_t id = rules.timestamps.begin; id < std::ssize(rules.tokens); ++id) {
    const std::string& token = rules.tokens[id];
    if (token.empty() || is_timestamp(token) || std::ranges::count(rules.languages, id) > 0)
      continue;
    if (rules.timestamps.contains(id)) {
      file.reject("vocab_size", concat("leaves the token \"", token, "\" in a timestamp's place"));
    }
    const auto added = vocabulary.added().find(id);
    if (added == vocabulary.added().end()) {
      rules.added_words[id] = text::byte_level_bytes(token);
    } else {
      rules.added_words[id] =
          added->second == text::Vocabulary::Added::word ? added_spelling(token) : "";
    }
  }
}

}  // namespace

void read_tuning(const JsonFile& file, const JsonFile& generation,
                 const text::Vocabulary& vocabulary, Config& config) {
  search::WhisperRules& rules = config.rules;
  read_languages(generation, rules);
  read_added_words(file, vocabulary, rules);

  const bool has_own_file = generation.path() != file.path();
  const bool is_named = has_own_file && (generation.has("task") || generation.has("language"));
  if (is_named) {
    read_task_and_language(generation, config);
  } else if (has_own_file && generation.has("forced_decoder_ids")) {
    read_forced_decoder_ids(generation, config);
  } else {
    read_forced_decoder_ids(file, config);
    // Every published multilingual model's config.json forces English, regardless of how the model
    // was trained.
    if (config.language == "en" && !rules.translates) config.language.clear();
  }

  if (generation.get("is_multilingual", config.vocabulary != kEnglishVocabulary)) return;
  if (rules.translates || (!config.language.empty() && config.language != "en")) {
    generation.reject(
        "is_multilingual",
        "must be true for a model that translates or is set to another language than English");
  }
  // An English-only model gets a language token only if it was fine-tuned with one.
  if (!config.language.empty() && (!is_named || generation.has("lang_to_id"))) return;
  rules.languages.clear();
  rules.language_codes.clear();
  config.language.clear();
}

}  // namespace pinna::whisper
