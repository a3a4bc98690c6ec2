#include <sys/wait.h>

#include <future>

#include "audio/pcm.hpp"
#include "live/captioner.hpp"
#include "pinna/formats.hpp"
#include "support/errors.hpp"
#include "support/fake_transcriber.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using Events = std::vector<LiveEvent>;
using Type = LiveEvent::Type;

Events drain(LiveStream& stream) {
  stream.close();
  Events events;
  while (auto event = stream.next_event()) events.push_back(std::move(*event));
  return events;
}

std::vector<std::string> texts_of(const Events& events, Type type) {
  std::vector<std::string> texts;
  for (const LiveEvent& event : events) {
    if (event.type == type)
      texts.push_back(type == Type::segment ? event.segment.text : event.text);
  }
  return texts;
}

std::vector<int> numbers_of(const Events& events) {
  std::vector<int> numbers;
  for (const LiveEvent& event : events) {
    for (const Word& word : event.words) numbers.push_back(std::stoi(word.text));
  }
  return numbers;
}

using Live = WithFakeModel;

TEST_F(Live, GivesTheSameEventsWhateverThePushes) {
  const Samples audio = numbered({1, 2, 0, 0, 3});
  auto whole = transcriber_.live_from(audio, options_);
  Events expected;
  while (auto event = whole.next_event()) expected.push_back(*event);
  EXPECT_THAT(texts_of(expected, Type::segment), testing::ElementsAre("1 2", "3"));
  const std::string_view bytes(reinterpret_cast<const char*>(audio.values.data()),
                               4 * audio.values.size());
  for (const std::size_t size : {3, 4099, 1000000}) {
    auto stream = transcriber_.live({.format = SampleFormat::f32le}, options_);
    for (std::size_t at = 0; at < bytes.size(); at += size)
      ASSERT_TRUE(stream.push_bytes(bytes.substr(at, size)));
    EXPECT_EQ(drain(stream), expected) << size;
  }
}

TEST_F(Live, NeitherAStreamNorItsModelWorksInAForkedChild) {
  auto stream = transcriber_.live({}, options_);
  Job job = transcriber_.submit(numbered({1}), options_);
  const auto in_child = [&] {
    ::alarm(60);
    const auto refuses = fails_with(ErrorCode::invalid_argument, "after a fork");
    const bool all =
        testing::Value([&] { stream.close(); }, refuses) &&
        testing::Value([&] { return job.get(); }, refuses) &&
        testing::Value([&] { return transcriber_.transcribe(numbered({1})); }, refuses);
    std::ignore = std::tuple(std::move(stream), std::move(job), std::move(transcriber_));
    ::_exit(all ? 0 : 1);
  };
  ASSERT_EQ(job.get().text, "1");
  const pid_t child = ::fork();
  if (child == 0) in_child();
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Live, FlushesDiscardsAndCloses) {
  auto stream = transcriber_.live({}, options_);
  stream.push(numbered({1}).values);
  stream.flush();
  stream.push(numbered({2}).values);
  stream.discard();
  stream.push(numbered({3}).values);
  stream.push_bytes("x");
  const Events events = drain(stream);
  EXPECT_THAT(texts_of(events, Type::segment), testing::ElementsAre("1", "", "3"));
  EXPECT_THAT(texts_of(events, Type::flushed), testing::SizeIs(2));
  EXPECT_THAT(texts_of(events, Type::warning),
              testing::ElementsAre("the stream ends within a sample"));
  EXPECT_THAT([&] { stream.flush(); }, fails_with(ErrorCode::invalid_argument, "closed"));
}

TEST_F(Live, RunsNoModelOnSilence) {
  auto stream = transcriber_.live();
  stream.push(std::vector<float>(160000, 1e-3F));
  EXPECT_THAT(drain(stream), testing::IsEmpty());
  EXPECT_EQ(script_.windows_done, 0);
}

TEST_F(Live, TakesNewOptionsWithoutEndingTheUtterance) {
  auto stream = transcriber_.live({}, options_, {.pause = 2});
  stream.push(numbered({1, 2}).values);
  options_.language = "de";
  stream.update(options_, {.pause = 0.8});
  stream.push(numbered({3, 0, 4}).values);
  EXPECT_THAT([&] { stream.update({.channel = 1}); },
              fails_with(ErrorCode::invalid_argument, "cannot change"));
  const Events events = drain(stream);
  EXPECT_THAT(texts_of(events, Type::segment), testing::ElementsAre("1 2 3", "4"));
  EXPECT_EQ(events.back().segment.language, "de");
}

TEST_F(Live, DiscardingDropsHalfASampleAndHalfAFrame) {
  auto stream = transcriber_.live({.channels = 2, .format = SampleFormat::f32le}, options_);
  stream.push_bytes("seven b");
  stream.discard();
  for (const float sample : numbered({1, 2}).values) {
    const std::array frame{sample, sample};
    stream.push_bytes({reinterpret_cast<const char*>(frame.data()), sizeof frame});
  }
  const Events events = drain(stream);
  EXPECT_EQ(numbers_of(events), count_from(1, 2));
  EXPECT_THAT(texts_of(events, Type::warning), testing::IsEmpty());
}

TEST_F(Live, HoldsAThreadOnlyWhileItHasAudio) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  auto stream = transcriber_.live({}, options_);
  EXPECT_EQ(threads(), before);
  stream.push(numbered({1, 2}).values);
  ASSERT_TRUE(eventually([&] { return script_.windows_done > 0 && threads() == before; }));
  stream.push(numbered({3}).values);
  EXPECT_THAT(texts_of(drain(stream), Type::segment), testing::ElementsAre("1 2 3"));
}

TEST_F(Live, WorksInAStagedRun) {
  Transcriber staged =
      fake_transcriber(script_, {.batch_size = 4, .staged = true}, {.staged_bytes = 1000});
  auto stream = staged.live({}, options_);
  stream.push(numbered({1, 2, 3}).values);
  EXPECT_EQ(numbers_of(drain(stream)), count_from(1, 3));
}

TEST_F(Live, RefusesWhatItCannotDo) {
  EXPECT_THAT([&] { std::ignore = transcriber_.live({}, {.split_channels = true}); },
              fails_with(ErrorCode::invalid_argument, "split_channels does not work"));
  EXPECT_THAT([&] { std::ignore = transcriber_.live({}, {}, {.pause = 0}); },
              fails_with(ErrorCode::invalid_argument, "pause is 0"));
  EXPECT_THAT([&] { std::ignore = transcriber_.live({.rate = 5}); },
              fails_with(ErrorCode::bad_audio, "Hz"));
}

TEST_F(Live, BoundsItsBacklogAndCatchesUpWithLongerSteps) {
  script_.is_stuck = true;
  auto stream = transcriber_.live({}, options_, {.real_time = true});
  stream.push(numbered({1, 2}).values);
  ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  stream.push(numbered(count_from(3, 58)).values);
  EXPECT_FALSE(stream.wait_for_room({}));
  script_.is_stuck = false;
  const Events events = drain(stream);
  EXPECT_EQ(numbers_of(events), count_from(1, 60));
  EXPECT_THAT(texts_of(events, Type::warning), testing::ElementsAre(testing::HasSubstr("behind")));
  EXPECT_LT(script_.windows_done, 60);
}

TEST_F(Live, GoesBeforeARecordingThatCameFirst) {
  std::promise<void> let_go;
  std::vector<int> admitted;
  script_.on_admit = [&, go = let_go.get_future().share()](const auto& rows) {
    go.wait();
    for (const auto& row : rows) admitted.push_back(row.front());
  };
  const Job long_job = transcriber_.submit(numbered(count_from(100, 400)), options_);
  api::Core& core = api::Access::core(transcriber_);
  engine::Request request{audio::opener(numbered({7})), core.plan(options_)};
  request.priority = engine::kLivePriority;
  const Job urgent = core.submit(std::move(request));
  let_go.set_value();
  EXPECT_EQ(urgent.get().text, "7");
  std::ignore = long_job.get();
  const auto before = std::ranges::subrange(admitted.begin(), std::ranges::find(admitted, 7));
  EXPECT_LE(std::set(before.begin(), before.end()).size(), 4);
}

TEST_F(Live, EndsWithTheTranscriberAndCanBeDroppedWhileTheModelIsStuck) {
  script_.is_stuck = true;
  auto stream = transcriber_.live({}, options_);
  stream.push(numbered({1, 2}).values);
  transcriber_.live({}, options_).push(numbered({1, 2}).values);
  ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  {
    const Transcriber gone = std::move(transcriber_);
  }
  EXPECT_THAT([&] { drain(stream); }, fails_with(ErrorCode::cancelled, "destroyed"));
}

TEST(Captioner, KeepsABoundedContextAndExactTimesThroughSpeechWithNoPause) {
  std::size_t longest = 0;
  Events events;
  const auto hear = [&](std::span<const float> samples) {
    longest = std::max(longest, samples.size());
    Segment segment;
    for (const auto& [start, end, tokens] : numbers_in(samples)) {
      if (start > 1e-4) segment.words.push_back({start, end, std::to_string(tokens[0].id)});
    }
    return Transcript{.segments = {segment}};
  };
  live::Captioner captioner({.step = 0.64, .pause = 0.8, .context = 10}, hear,
                            [&](LiveEvent event) { events.push_back(std::move(event)); });
  captioner.push(std::vector<float>(800));
  captioner.push(numbered(count_from(1, 100)).values);
  captioner.flush();
  EXPECT_EQ(numbers_of(events), count_from(1, 100));
  EXPECT_LT(longest, 12 * audio::kSampleRate);
  EXPECT_THAT(texts_of(events, Type::segment), testing::SizeIs(3));
  EXPECT_NEAR(events.back().segment.words.back().start, 99.05, 1e-9);
}

TEST(Pcm, DecodesEachFormat) {
  using enum SampleFormat;
  const auto as_16_bits = [](SampleFormat format, std::string_view bytes) {
    return 32768 * audio::PcmDecoder(format).decode(bytes).at(0);
  };
  EXPECT_EQ(as_16_bits(s16le, "\xFE\xFF"), -2);
  EXPECT_EQ(as_16_bits(s24le, "\x80\x01\x01"), 257.5);
  EXPECT_EQ(as_16_bits(u8, "\x81"), 256);
  EXPECT_EQ(as_16_bits(mulaw, "\x80"), 32124);
  EXPECT_EQ(as_16_bits(mulaw, "\x7E"), -8);
  EXPECT_EQ(as_16_bits(alaw, "\x2A"), -32256);
  EXPECT_EQ(as_16_bits(alaw, "\xD5"), 8);
}

TEST(LiveRenderer, NumbersItsSubtitlesAcrossSegments) {
  LiveRenderer srt(Format::srt);
  LiveRenderer vtt(Format::vtt);
  const LiveEvent event{.type = Type::segment, .segment = {1, 2, "a <b>"}};
  EXPECT_THAT(srt(event), testing::StartsWith("1\n00:00:01,000 --> 00:00:02,000\n"));
  EXPECT_THAT(srt(event), testing::StartsWith("2\n"));
  EXPECT_EQ(vtt.opening() + vtt(event), "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\na &lt;b&gt;\n\n");
}

}  // namespace
}  // namespace pinna::test
