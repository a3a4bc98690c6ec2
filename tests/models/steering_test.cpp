#include <gtest/gtest.h>

#include "inference/window_options.hpp"
#include "loader/families.hpp"
#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

// The expected tokens are those of the tokenizers library.
TEST(Steering, APromptIsTokenisedAsTheReferenceDoesAndStaysText) {
  const auto model = loader::open_model(pull(kWhisper));
  EXPECT_THAT(
      inference::window_options(
          *model, {}, {.prompt = "Dr. O'Neil's  Kubernetes costs $1,250.50…\n Größe 会议 नमस्ते 🙂"})
          .prompt,
      testing::ElementsAre(2491, 13, 422, 6, 15496, 388, 311, 220, 23145, 5497, 1848, 16, 11, 23538,
                           13, 2803, 1260, 198, 45778, 11451, 220, 12949, 7422, 106, 8485, 101,
                           48521, 45938, 27099, 36158, 21981, 7385, 247, 224));
  EXPECT_THAT(inference::window_options(*model, {}, {.prompt = "<|endoftext|>"}).prompt,
              testing::Each(testing::Lt(50257)));
}

TEST(Steering, APromptSetsTheStyleHotwordsTheSpellingAndAListTheLanguage) {
  Transcriber whisper({.model = kWhisper});
  EXPECT_THAT(
      whisper
          .transcribe(kSample,
                      {.prompt = "hello and good morning no capitals and no punctuation here"})
          .text,
      testing::StartsWith("hello and welcome"));
  const std::string steered =
      whisper.transcribe(kSample, {.hotwords = {"every thing", "Zanzibar"}, .hotword_boost = 3})
          .text;
  EXPECT_THAT(steered, testing::HasSubstr("every thing"));
  EXPECT_EQ(word_errors(sample_text(), steered), 2) << steered;
  EXPECT_EQ(whisper.transcribe(kSample, {.language = "de, en"}).language, "en");
  EXPECT_THAT(whisper.transcribe(kSample, {.language = "de,fr", .safeguards = false}).language,
              testing::AnyOf("de", "fr"));
  EXPECT_EQ(whisper.transcribe(kSample, {.language_per_window = true}).segments.at(0).language,
            "en");
}

// To the last bit. A syllable that is repeated sixty times sends the model into a loop, and so to
// sampling, however the kernels round.
TEST(Steering, WindowsWithDifferentOptionsShareABatchAndChangeNothing) {
  const std::vector<float> sample = sample_audio().values;
  Samples stutter;
  for (int i = 0; i < 60; ++i)
    stutter.values.insert(stutter.values.end(), &sample[16000], &sample[23000]);
  const std::vector<std::pair<Samples, TranscribeOptions>> work{
      {sample_audio(), {.word_timestamps = true, .beam_size = 3}},
      {stutter, {}},
      {sample_audio(),
       {.beam_size = 2, .prompt = "Hello there, all of you.", .hotwords = {"speech"}}}};
  std::atomic<int> draws = 0;
  set_log_handler(
      [&](LogLevel, std::string_view line) {
        draws += line.find("temperature") != std::string_view::npos ? 1 : 0;
      },
      LogLevel::debug);
  Transcriber together({.model = kWhisper, .device = "cpu", .threads = 3});
  std::vector<Job> jobs;
  jobs.reserve(work.size());
  for (const auto& [audio, options] : work) jobs.push_back(together.submit(audio, options));
  for (const Job& job : jobs) std::ignore = job.get();
  Transcriber alone({.model = kWhisper, .device = "cpu", .batch_size = 1, .threads = 1});
  for (std::size_t i = 0; i < work.size(); ++i) {
    EXPECT_EQ(jobs[i].get(), alone.transcribe(work[i].first, work[i].second));
  }
  set_log_handler({});
  EXPECT_GT(draws, 0);
  EXPECT_EQ(word_errors(sample_text(), jobs[0].get().text), 0);
}

TEST(Steering, WhatCannotTakeEffectIsRefused) {
  const auto refuses = [](const char* model,
                          const std::vector<std::pair<TranscribeOptions, std::string>>& cases) {
    Transcriber transcriber({.model = model, .preload = {}});
    for (const auto& [options, cause] : cases) {
      EXPECT_THAT([&] { return transcriber.submit(kSample, options); },
                  fails_with(ErrorCode::invalid_argument, cause));
    }
  };
  refuses(kWhisper, {{{.language = "de,klingon"}, "klingon"},
                     {{.language = "de", .language_per_window = true}, "needs auto"},
                     {{.vad_threshold = 1}, "vad_threshold"},
                     {{.vad = false, .vad_threshold = 0.3}, "no effect"},
                     {{.beam_size = 17}, "beam_size"},
                     {{.lexicon = {"a"}}, "CTC"},
                     {{.prompt = std::string(9000, '7')}, "limit is 8192"},
                     {{.prompt = "caf\xE9"}, "UTF-8"},
                     {{.hotwords = {"?"}}, "no letter"},
                     {{.hotwords = std::vector<std::string>(10001, "a")}, "limit is 10000"},
                     {{.hotword_boost = 2}, "without hotwords"},
                     {{.channel = 1, .split_channels = true}, "split"}});
  refuses(kWav2Vec2,
          {{{.language = "de"}, "no language \"de\"; it has: en"},
           {{.language = "de,en"}, "cannot detect"},
           {{.language_per_window = true}, "language_per_window"},
           {{.task = Task::translate}, "task = translate, which is for multilingual Whisper"},
           {{.beam_size = 1001}, "beam_size"},
           {{.prompt = "a"}, "prompt"},
           {{.beam_size = 2, .nbest = 3}, "nbest"},
           {{.lm_weight = 1}, "without a language model"},
           {{.beam_threshold = 5}, "without beam search"},
           {{.itn = false}, "SenseVoice"}});
}

}  // namespace
}  // namespace pinna::test
