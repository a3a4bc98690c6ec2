#include <gtest/gtest.h>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "text/byte_level.hpp"
#include "text/byte_pairs.hpp"
#include "text/language_tag.hpp"
#include "text/unicode.hpp"
#include "text/vocabulary.hpp"
#include "text/words.hpp"

namespace pinna::test {
namespace {

TEST(Words, TakeTheirPunctuationButNotItsTime) {
  using testing::FieldsAre;
  EXPECT_THAT(text::split_words(
                  std::vector<std::string>{" \"", "Don", "'t", ",", " Zo\xC3", "\xAB go", " -"}),
              testing::ElementsAre(FieldsAre("\"Don't,", 1, 3), FieldsAre("Zoë", 4, 6),
                                   FieldsAre("go", 5, 6), FieldsAre("-", 6, 7)));
}

TEST(Words, AreWholeCharactersWhereAScriptHasNoSpaces) {
  std::vector<std::string> words;
  for (const auto& word : text::split_words(
           std::vector<std::string>{"我们", "\xE4\xBC", "\x9A", "「", "コ", "ー", "ヒー", "」",
                                    "を", "ち", "ょっと", "。", "OK", "เ", "ก", "็", "บ"})) {
    words.push_back(word.text);
  }
  EXPECT_THAT(words, testing::ElementsAre("我们", "会", "「コーヒー」", "を", "ちょっと。", "OK",
                                          "เก็", "บ"));
}

TEST(ByteLevel, SpellsSpacesAndPartsOfCharacters) {
  EXPECT_EQ(text::byte_level_bytes("ĠhiĊ"), " hi\n");
  EXPECT_EQ(text::byte_level_bytes("ä¼") + text::byte_level_bytes("ļ"), "会");
  EXPECT_EQ(text::byte_level_bytes("ÃŃ"), "í");
}

TEST(BytePairs, AnotherKindOfTokenizerIsRefusedByName) {
  const Scratch folder;
  for (const auto& [json, key] :
       {std::pair(R"({"pre_tokenizer": {"type": "Metaspace"}})", "Metaspace"),
        {R"({"normalizer": {"type": "NFKC"}})", "normalizer"},
        {R"({"model": {"merges": [1]}})", "merges"}}) {
    const fs::path file = folder.write("tokenizer.json", json);
    EXPECT_THAT([&] { text::read_merges(file.parent_path()); },
                fails_with(ErrorCode::bad_model, key));
  }
}

TEST(Unicode, ReplacesWhatIsNotUtf8) {
  EXPECT_EQ(text::valid_utf8("会\xE8 a"), "会\uFFFD a");
  EXPECT_EQ(text::lower_case("ÄB"), "äb");
}

TEST(Vocabulary, ReadsEitherLayout) {
  const Scratch scratch;
  scratch.write("old/vocab.json", R"({"b": 1, "a": 0})");
  scratch.write("old/added_tokens.json", R"({"<end>": 3, "<unused>": 9})");
  scratch.write(
      "new/tokenizer.json",
      R"({"model": {"vocab": {"a": 0, "b": 1}}, "added_tokens": [{"id": 3, "content": "<end>"}]})");
  for (const char* folder : {"old", "new"}) {
    const text::Vocabulary vocabulary(scratch / folder, 4);
    EXPECT_THAT(vocabulary.tokens(), testing::ElementsAre("a", "b", "", "<end>"));
    EXPECT_THAT([&] { return vocabulary.require("<pad>"); },
                fails_with(ErrorCode::bad_model, "<pad>"));
  }
}

TEST(Vocabulary, TakesAddedTokensFromTheNewestFile) {
  using enum text::Vocabulary::Added;
  using testing::Pair;
  const Scratch folder;
  folder.write("vocab.json", R"({"a": 0})");
  folder.write("added_tokens.json", R"({"b": 1})");
  folder.write("tokenizer_config.json",
               R"({"added_tokens_decoder": {"2": {"content": "c", "special": true}}})");
  EXPECT_THAT(text::Vocabulary(folder.path(), 3).added(),
              testing::ElementsAre(Pair(1, word), Pair(2, special)));
  folder.write("tokenizer.json",
               R"({"model": {"vocab": {"a": 0}}, "added_tokens": [{"id": 1, "content": "d"}]})");
  EXPECT_THAT(text::Vocabulary(folder.path(), 3).tokens(), testing::ElementsAre("a", "d", ""));
}

TEST(Letters, RuleOutALanguageOnlyIfTheyHaveNoneOfItsScripts) {
  for (const char* language : {"ja", "jpn", "ru", "ko"})
    EXPECT_FALSE(text::can_write("abč", language));
  for (const char* language : {"de", "sr", "kab"}) EXPECT_TRUE(text::can_write("abč", language));
  EXPECT_FALSE(text::can_write("ଓଡ", "en"));
  EXPECT_TRUE(text::can_write("ଓଡ", "or"));
}

}  // namespace
}  // namespace pinna::test
