#include "text/vocabulary.hpp"

#include <algorithm>

namespace pinna::text {

// transformers 5 saves only tokenizer.json, so a vocab.json beside it may be out of date.
Vocabulary::Vocabulary(const std::filesystem::path& folder, std::int64_t size) : tokens_(size) {
  const bool is_whole = exists(folder / "tokenizer.json");
  source_ = folder / (is_whole ? "tokenizer.json" : "vocab.json");
  try {
    is_whole ? read_tokenizer_json(JsonFile(source_)) : read_vocab_json(JsonFile(source_));
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::bad_model, is_whole ? source_.string() : "the tokenizer of " + folder.string(),
         " is malformed: ", error.what());
  }
}

void Vocabulary::read_tokenizer_json(const JsonFile& file) {
  for (const auto& [token, number] : file.root().at("model").at("vocab").items()) {
    set(file, token, number);
  }
  for (const auto& token : file.root().at("added_tokens")) {
    set(file, token.at("content").get<std::string>(), token.at("id"),
        token.value("special", true) ? Added::special : Added::word);
  }
}

void Vocabulary::read_vocab_json(const JsonFile& file) {
  for (const auto& [token, number] : file.root().items()) set(file, token, number);

  const std::filesystem::path folder = source_.parent_path();
  const auto special = JsonFile::optional(folder / "special_tokens_map.json")
                           .get("additional_special_tokens", nlohmann::json::array());
  const auto older = JsonFile::optional(folder / "added_tokens.json");
  for (const auto& entry : older.root().items()) {
    const bool is_special = std::ranges::any_of(special, [&](const nlohmann::json& each) {
      return (each.is_object() ? each.at("content") : each).get_ref<const std::string&>() ==
             entry.key();
    });
    set(older, entry.key(), entry.value(), is_special ? Added::special : Added::word);
  }
  const auto newer =
      JsonFile::optional(folder / "tokenizer_config.json").section("added_tokens_decoder");
  for (const auto& [number, token] : newer.root().items()) {
    set(newer, token.at("content").get<std::string>(), nlohmann::json::parse(number),
        token.value("special", false) ? Added::special : Added::word);
  }
}

void Vocabulary::set(const JsonFile& file, const std::string& token, const nlohmann::json& number,
                     std::optional<Added> kind) {
  if (!number.is_number_unsigned()) file.reject(token, "has no token number");
  if (number.get<std::size_t>() >= tokens_.size()) return;
  tokens_[number.get<std::size_t>()] = token;
  if (kind) added_[number.get<std::int32_t>()] = *kind;
}

std::optional<std::int32_t> Vocabulary::find(std::string_view token) const {
  const auto found = std::ranges::find(tokens_, token);
  if (found == tokens_.end()) return std::nullopt;
  return static_cast<std::int32_t>(found - tokens_.begin());
}

std::int32_t Vocabulary::require(std::string_view token) const {
  if (const auto id = find(token)) return *id;
  fail(ErrorCode::bad_model, source_.string(), " lacks the token ", token);
}

}  // namespace pinna::text
