// Both kinds of tokenizer file.

#include "text/vocabulary.hpp"

#include "fuzz/fuzz.hpp"
#include "support/files.hpp"
#include "text/byte_level.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch whole;
  static const pinna::test::Scratch plain;
  const bool is_whole = input.starts_with(' ');
  const auto file =
      is_whole ? whole.write("tokenizer.json", input) : plain.write("vocab.json", input);
  const pinna::text::Vocabulary vocabulary(file.parent_path(), 16);
  for (const std::string& token : vocabulary.tokens()) {
    require(pinna::text::byte_level_bytes(token).size() <= token.size());
  }
}
