#include <gtest/gtest.h>

#include <future>

#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/log_lines.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

class StockModel : public testing::TestWithParam<const char*> {};

TEST_P(StockModel, HearsTheSampleInBothPrecisions) {
  for (const Precision precision : {Precision::automatic, Precision::f32}) {
    Transcriber transcriber({.model = GetParam(), .device = "cpu", .precision = precision});
    const Transcript transcript = transcriber.transcribe(kSample);
    EXPECT_LE(word_errors(sample_text(), transcript.text), 1) << transcript.text;
    EXPECT_EQ(transcript.language, "en");
    ASSERT_GE(transcript.segments.size(), 3);
    EXPECT_NEAR(transcript.segments.back().end, transcript.duration - 0.6, 0.6);
    EXPECT_EQ(transcriber.options().precision,
              precision == Precision::f32 ? precision : Precision::int8);
  }
}

TEST_P(StockModel, DropsNothingPastThirtySeconds) {
  const Transcript transcript = Transcriber({.model = GetParam()}).transcribe(sample_audio(4));
  EXPECT_LE(word_errors(sample_text(4), transcript.text), 5) << transcript.text;
  double time = 0;
  for (const Segment& segment : transcript.segments) {
    EXPECT_LE(time, segment.start);
    EXPECT_LE(segment.start, segment.end);
    time = segment.end;
  }
  EXPECT_THAT(transcript.duration - time, testing::AllOf(testing::Ge(0), testing::Le(1.5)));
}

// To the last bit of every log-probability.
TEST_P(StockModel, GivesTheSameWhateverTheCompanionsBatchOrThreads) {
  std::vector<Samples> clips;
  const auto whole = sample_audio().values;
  for (const std::ptrdiff_t start : {0, 40000, 70000, 100000}) {
    clips.push_back({{whole.begin() + start, whole.begin() + start + 30000 + (start / 2)}});
  }
  Transcriber together({.model = GetParam(), .device = "cpu", .batch_size = 8, .threads = 3});
  std::vector<std::future<Transcript>> results(clips.size());
  for (std::size_t i = clips.size(); i-- > 0;) {
    results[i] = std::async(std::launch::async, [&, i] { return together.transcribe(clips[i]); });
  }
  Transcriber alone({.model = GetParam(), .device = "cpu", .batch_size = 1, .threads = 1});
  for (std::size_t i = 0; i < clips.size(); ++i) {
    const Transcript expected = alone.transcribe(clips[i]);
    EXPECT_FALSE(expected.text.empty());
    EXPECT_EQ(results[i].get(), expected);
  }
}

TEST_P(StockModel, WithoutTimestampsGivesOneSegmentAWindow) {
  const auto transcript =
      Transcriber({.model = GetParam()}).transcribe(kSample, {.timestamps = false});
  EXPECT_EQ(transcript.segments.size(), 1);
  EXPECT_LE(word_errors(sample_text(), transcript.text), 1);
}

INSTANTIATE_TEST_SUITE_P(Of, StockModel, testing::Values(kWhisper, kWav2Vec2),
                         [](const auto& test) { return test.index == 0 ? "whisper" : "wav2vec2"; });

TEST_P(StockModel, HearsTheSameFromTheWeightCacheInEightAndFourBits) {
  const Scratch cache;
  for (const Precision precision : {Precision::int8, Precision::int4}) {
    const auto hear = [&] {
      return Transcriber({.model = GetParam(),
                          .device = "cpu",
                          .precision = precision,
                          .weight_cache = cache.path()})
          .transcribe(kSample, {.word_timestamps = true});
    };
    const LogLines log(LogLevel::debug);
    const Transcript packed = hear();
    EXPECT_LE(word_errors(sample_text(), packed.text), 2) << packed.text;
    const std::size_t parts = log.with("packed the weights").size();
    ASSERT_GE(parts, 1);
    EXPECT_EQ(render(Format::json, "", hear()), render(Format::json, "", packed));
    EXPECT_THAT(log.with("mapped the weights"), testing::SizeIs(parts));
  }
}

TEST(Transcriber, RunsOnThePortableKernels) {
  const Variable portable("PINNA_ISA", "portable");
  EXPECT_EQ(word_errors(sample_text(),
                        Transcriber({.model = kWhisper, .device = "cpu"}).transcribe(kSample).text),
            0);
}

TEST(Transcriber, RefusesCountsOutOfRange) {
  EXPECT_THAT([] { return Transcriber({.batch_size = -1}); },
              fails_with(ErrorCode::invalid_argument, "batch_size"));
  EXPECT_THAT([] { return Transcriber({.threads = -1}); },
              fails_with(ErrorCode::invalid_argument, "threads"));
}

TEST(Transcriber, StaysUsableAfterFailureAndCancellation) {
  Transcriber transcriber({.model = kWhisper, .batch_size = 2});
  EXPECT_THAT([&] { return transcriber.transcribe("missing.mp3"); },
              fails_with(ErrorCode::io, "missing.mp3"));
  std::promise<void> started;
  std::once_flag once;
  const Job job = transcriber.submit(sample_audio(100), {.on_segment = [&](const Segment&) {
                                       std::call_once(once, [&] { started.set_value(); });
                                     }});
  started.get_future().wait();
  EXPECT_FALSE(job.wait_for({}));
  job.cancel();
  EXPECT_THAT([&] { return job.get(); }, fails_with(ErrorCode::cancelled, "cancelled"));
  EXPECT_EQ(word_errors(sample_text(), transcriber.transcribe(kSample).text), 0);
}

TEST(Transcriber, AJobOutlivesIt) {
  const Job job = Transcriber({.model = kWhisper}).submit(sample_audio(100));
  EXPECT_THAT([&] { return job.get(); }, fails_with(ErrorCode::cancelled, "destroyed"));
}

}  // namespace
}  // namespace pinna::test
