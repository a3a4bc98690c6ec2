// No speech is lost and none is invented, with whole models.

#include <gtest/gtest.h>

#include "base/file.hpp"
#include "base/json.hpp"
#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Speech, ThatIsSaidAgainAfterALongPauseIsThereAgainAndAfterThePause) {
  Samples once = sample_audio();
  once.values.resize(44000);
  Samples thrice = once;
  for (int i = 0; i < 2; ++i) {
    thrice.values.resize(thrice.values.size() + 160000);
    thrice.values.insert(thrice.values.end(), once.values.begin(), once.values.end());
  }
  Transcriber whisper({.model = kWhisper});
  const std::string text = whisper.transcribe(once).text;
  const Transcript heard = whisper.transcribe(thrice, {.word_timestamps = true});
  EXPECT_LE(word_errors(text + ' ' + text + ' ' + text, heard.text), 3) << heard.text;
  for (const Segment& segment : heard.segments) {
    for (const Word& word : segment.words) EXPECT_LT(std::fmod(word.start + 0.2, 12.75), 3.2);
  }
  EXPECT_GT(heard.language_probability, 0.8);
  EXPECT_FALSE(whisper.transcribe(once, {.language = "en-GB"}).language_probability);
}

TEST(Speech, InAnotherLanguageThanWasGivenIsWarnedOf) {
  Transcriber whisper({.model = kWhisper});
  EXPECT_THAT(whisper.transcribe(kSample, {.language = "de"}).warnings,
              testing::Contains(testing::HasSubstr("seems to be en")));
  EXPECT_THAT(whisper.transcribe(kSample, {.language = "en"}).warnings, testing::IsEmpty());
}

TEST(Speech, APromptThatIsTheSpeechAddsNoWordsAndLosesNone) {
  const Transcript heard =
      Transcriber({.model = kWhisper}).transcribe(kSample, {.prompt = sample_text()});
  EXPECT_LE(word_errors(sample_text(), heard.text), 1) << heard.text;
}

TEST(Speech, OfAPartIsOnTheFilesClockAlsoWhileItComes) {
  Transcriber transcriber({.model = "tiny"});
  const Job job = transcriber.submit_part(kSample, 4, 3, {.word_timestamps = true});
  const Segment first = job.next_segment().value_or(Segment());
  EXPECT_GE(first.words.at(0).start, 4);
  EXPECT_EQ(first, job.get().segments.at(0));

  EXPECT_NEAR(stated_duration(kSample).value_or(0), transcriber.transcribe(kSample).duration, 0.2);
  EXPECT_EQ(stated_duration(fs::path(kSample).replace_extension("txt")), std::nullopt);
  EXPECT_EQ(transcriber.expected_work(600), 600);
  EXPECT_NEAR(transcriber.expected_work(3), 5, 1);
  EXPECT_GT(Transcriber({.model = "tiny", .preload = {}, .full_frames = true}).expected_work(3),
            15);
  EXPECT_EQ(Transcriber({.model = kSmallCtc}).expected_work(3), 3);
}

TEST(Speech, ThatGetsNoWordsIsWarnedOfAlsoInAnEncodedFileAndAStagedRun) {
  const Scratch scratch;
  fs::copy(kSmallCtc, scratch.path());
  auto vocabulary = nlohmann::json::parse(read_file(scratch / "vocab.json"));
  nlohmann::json mute{{"<pad>", vocabulary.at("<pad>")}};
  scratch.write("vocab.json", mute.dump());
  Transcriber transcriber({.model = scratch.path()});
  const Transcript heard = transcriber.transcribe(kSample);
  EXPECT_EQ(heard.text, "");
  EXPECT_THAT(
      heard.warnings,
      testing::Contains(testing::MatchesRegex("speech from 0.[0-9] s to .* s got no words")));
  EXPECT_TRUE(heard.complete);
  EXPECT_THAT(heard.gaps,
              testing::AllOf(testing::SizeIs(heard.warnings.size()),
                             testing::Each(testing::Field(&Gap::reason, Gap::Reason::no_words))));
  EXPECT_EQ(Transcriber({.model = scratch.path(), .staged = true}).transcribe(kSample), heard);
  EXPECT_THAT(
      transcriber.submit_part(kSample, 4, 3).get().warnings,
      ElementsAre(testing::MatchesRegex("speech from 4.[0-9] s to [67].[0-9] s got no words")));
  transcriber.encode(kSample, scratch / "encoded");
  EXPECT_EQ(transcriber.decode(scratch / "encoded"), heard) << "the same halves are tried again";
}

class RandomModels : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(random_checkpoint("done")))
      GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
  }

  static Transcript hear(const fs::path& model, TranscribeOptions options = {}) {
    options.vad = options.safeguards = false;
    return Transcriber({.model = model}).transcribe(kSample, options);
  }
};

// The threads decide where the front end's pieces meet, and one piece holds all with the most.
TEST_F(RandomModels, ParakeetEncodesToTheSameBitsWhateverTheThreads) {
  const Scratch scratch;
  const auto encoded = [&](int threads) {
    Transcriber({.model = random_checkpoint("parakeet_tdt"), .device = "cpu", .threads = threads})
        .encode(kSample, scratch / "encoded", {.vad = false});
    return read_file(scratch / "encoded");
  };
  const std::string whole = encoded(16);
  for (const int threads : {1, 3}) EXPECT_TRUE(encoded(threads) == whole) << threads;
}

TEST_F(RandomModels, RefuseALanguageThatTheyCannotWriteAndTranslatingWithTurbo) {
  const fs::path parakeet = random_checkpoint("parakeet_tdt");
  EXPECT_THAT([&] { hear(parakeet, {.language = "ja"}); },
              fails_with(ErrorCode::invalid_argument, "cannot write the language ja"));
  EXPECT_THAT(hear(random_checkpoint("wav2vec2_base"), {.language = "de"}).warnings,
              testing::IsEmpty());
  EXPECT_THAT([&] { hear(random_checkpoint("whisper_turbo"), {.task = Task::translate}); },
              fails_with(ErrorCode::invalid_argument, "not trained to translate"));
  EXPECT_THAT(hear(random_checkpoint("whisper_large_v3"), {.task = Task::translate}).warnings,
              testing::Each(testing::HasSubstr("probability")));
  EXPECT_THAT([&] { hear(parakeet, {.language = "de", .digits = true}); },
              fails_with(ErrorCode::invalid_argument, "digits", "English"));
}

TEST(TunedWhisper, KeepsItsOwnLanguageAndTaskUnlessGivenALanguage) {
  const Scratch tuned;
  for (const auto& file : fs::directory_iterator(absolute(pull(kWhisper)))) {
    create_symlink(file.path(), tuned / file.path().filename());
  }
  const auto tune = [&](const nlohmann::json& settings) {
    auto generation = nlohmann::json::parse(read_file(pull(kWhisper) / "generation_config.json"));
    generation.update(settings);
    tuned.write("generation_config.json", generation.dump());
    return Transcriber({.model = tuned.path()});
  };
  const TranscribeOptions plain{.timestamps = false, .safeguards = false};
  TranscribeOptions asked = plain;
  asked.language = "de";
  asked.task = Task::translate;
  const Transcript right = Transcriber({.model = kWhisper}).transcribe(kSample, asked);
  EXPECT_EQ(tune({{"language", "German"}, {"task", "translate"}}).transcribe(kSample, plain),
            right);
  EXPECT_EQ(tune({{"forced_decoder_ids", {{1, 50261}, {2, 50358}}}}).transcribe(kSample, plain),
            right);
  EXPECT_EQ(tune({{"language", "<|de|>"}}).transcribe(kSample, {.language = "en"}).language, "en");
  EXPECT_THAT([&] { tune({{"language", "Klingon"}}); },
              fails_with(ErrorCode::bad_model, "language"));
}

}  // namespace
}  // namespace pinna::test
