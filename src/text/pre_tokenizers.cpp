#include "text/pre_tokenizers.hpp"

#include <array>

#include "text/unicode.hpp"

namespace pinna::text {
namespace {

constexpr std::array<std::string_view, 7> kContractions{"'s", "'t",  "'re", "'ve",
                                                        "'m", "'ll", "'d"};
constexpr const char* kQwen2Pattern =
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|)"
    R"(\s*[\r\n]+|\s+(?!\S)|\s+)";

enum class Kind { letter, number, space, other };

Kind kind_at(std::string_view text) {
  const char32_t character = first_character(text).value;
  if (is_letter(character)) return Kind::letter;
  if (is_number(character)) return Kind::number;
  return is_space(character) ? Kind::space : Kind::other;
}

// Where the run of one kind that starts at `from` ends.
std::size_t run_end(std::string_view text, std::size_t from, Kind kind) {
  while (from < text.size() && kind_at(text.substr(from)) == kind)
    from += first_character(text.substr(from)).bytes;
  return from;
}

// A run of spaces leaves its last one to the word after it.
std::size_t spaces_length(std::string_view text) {
  const std::size_t end = run_end(text, 0, Kind::space);
  const std::size_t last = end - encode_utf8({&decode_utf8(text.substr(0, end)).back(), 1}).size();
  return end < text.size() && last > 0 ? last : end;
}

// A contraction, or a run of one kind with the space before it.
std::size_t gpt2_word_length(std::string_view text) {
  for (const std::string_view ending : kContractions) {
    if (text.starts_with(ending)) return ending.size();
  }
  const std::size_t first = text.size() > 1 && text[0] == ' ' ? 1 : 0;
  const Kind kind = kind_at(text.substr(first));
  return kind == Kind::space ? spaces_length(text) : run_end(text, first, kind);
}

std::size_t single_digit_word_length(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && kind_at(text.substr(end)) != Kind::number)
    end += first_character(text.substr(end)).bytes;
  return end == 0 ? first_character(text).bytes : gpt2_word_length(text.substr(0, end));
}

// The alternatives of `kQwen2Pattern`, in its order.
std::size_t qwen2_word_length(std::string_view text) {
  for (const std::string_view ending : kContractions) {
    if (text[0] == '\'' && lower_case(text.substr(0, ending.size())) == ending)
      return ending.size();
  }
  const std::size_t second = first_character(text).bytes;
  if (kind_at(text) == Kind::number) return second;
  const std::size_t letters = run_end(text, second, Kind::letter);
  if (kind_at(text) == Kind::letter || (letters > second && text[0] != '\r' && text[0] != '\n'))
    return letters;
  const std::size_t first = text[0] == ' ' ? 1 : 0;
  if (const std::size_t marks = run_end(text, first, Kind::other); marks > first)
    return std::min(text.find_first_not_of("\r\n", marks), text.size());
  const std::size_t last_break = text.substr(0, run_end(text, 0, Kind::space)).find_last_of("\r\n");
  return last_break != std::string_view::npos ? last_break + 1 : spaces_length(text);
}

}  // namespace

PreTokenizer read_pre_tokenizer(const JsonFile& tokenizer) {
  const JsonFile whole = tokenizer.section("pre_tokenizer");
  if (whole.get<std::string>("type", "") != "Sequence") {
    whole.require("type", "ByteLevel");
    whole.require("use_regex", true);
    return PreTokenizer::gpt2;
  }
  const auto steps = whole.get<std::vector<nlohmann::json::object_t>>("pretokenizers");
  if (steps.size() != 2) whole.reject("pretokenizers", "must be Digits or Split, then ByteLevel");
  const JsonFile first(whole.path(), steps[0]);
  const JsonFile second(whole.path(), steps[1]);
  const bool is_digits = first.get<std::string>("type") == "Digits";
  second.require("type", "ByteLevel");
  second.require("use_regex", is_digits);
  second.require("add_prefix_space", false);
  if (is_digits) {
    first.require("individual_digits", true);
    return PreTokenizer::single_digits;
  }
  first.require("type", "Split");
  first.require("pattern", {{"Regex", kQwen2Pattern}});
  first.require("behavior", "Isolated");
  first.require("invert", false);
  return PreTokenizer::qwen2;
}

std::size_t first_word_length(PreTokenizer kind, std::string_view text) {
  if (kind == PreTokenizer::qwen2) return qwen2_word_length(text);
  return kind == PreTokenizer::gpt2 ? gpt2_word_length(text) : single_digit_word_length(text);
}

}  // namespace pinna::text
