#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_file.hpp"

namespace pinna::text {

/// A model's tokens by ID, from tokenizer.json, or else from vocab.json and the files that list
/// added tokens.
class Vocabulary {
 public:
  enum class Added { word, special };

  /// `size` is the model's number of outputs. An ID with no token maps to an empty string.
  Vocabulary(const std::filesystem::path& folder, std::int64_t size);

  [[nodiscard]] const std::vector<std::string>& tokens() const { return tokens_; }
  /// The tokens added on top of the tokenizer's base vocabulary.
  [[nodiscard]] const std::map<std::int32_t, Added>& added() const { return added_; }
  [[nodiscard]] std::optional<std::int32_t> find(std::string_view token) const;

  /// Like `find`, but throws `bad_model` if the token is missing.
  [[nodiscard]] std::int32_t require(std::string_view token) const;

 private:
  void read_tokenizer_json(const JsonFile& file);
  void read_vocab_json(const JsonFile& file);
  void set(const JsonFile& file, const std::string& token, const nlohmann::json& number,
           std::optional<Added> kind = {});

  std::filesystem::path source_;
  std::vector<std::string> tokens_;
  std::map<std::int32_t, Added> added_;
};

}  // namespace pinna::text
