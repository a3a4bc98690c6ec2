// Inputs that arrive over time: pushed samples, and pipes.

#include <fcntl.h>
#include <sys/stat.h>

#include <future>
#include <list>

#include "audio/sample_feed.hpp"
#include "support/errors.hpp"
#include "support/fake_transcriber.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using Streams = WithFakeModel;

TEST_F(Streams, GiveTheTranscriptOfTheSameSamplesWhateverThePushes) {
  const Samples audio = numbered(count_from(1, 45));
  const Transcript whole = transcriber_.transcribe(audio, options_);
  for (const std::size_t size : {7, 4097, 16000 * 60}) {
    SampleStream stream;
    const Job job = transcriber_.submit_stream(stream, options_);
    for (std::span rest = audio.values; !rest.empty();
         rest = rest.subspan(std::min(size, rest.size()))) {
      ASSERT_TRUE(stream.push(rest.first(std::min(size, rest.size()))));
    }
    stream.close();
    EXPECT_EQ(job.get(), whole) << size;
  }
}

// The mix of channels in opposite phase depends on the blocks that it is made in.
TEST(SampleFeed, MixesAndResamplesAsSamplesDoEvenWhenPushesEndWithinAFrame) {
  Samples stereo{{}, 44100, 2};
  for (const float sample : sample_audio().values) {
    stereo.values.insert(stereo.values.end(),
                         {sample, stereo.values.size() < 100000 ? sample : -sample});
  }
  const auto feed = std::make_shared<audio::SampleFeed>(44100, 2);
  auto decoded = std::async(std::launch::async, read_all, feed->opener({}));
  for (std::span rest = stereo.values; !rest.empty();
       rest = rest.subspan(std::min<std::size_t>(333, rest.size()))) {
    feed->push(rest.first(std::min<std::size_t>(333, rest.size())));
  }
  feed->push(std::array{1.0F});
  feed->close();
  const auto [samples, warnings, gaps] = decoded.get();
  EXPECT_TRUE(samples == decode(stereo).samples);
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("lack some of their channels")));
}

TEST_F(Streams, HaveABoundedBacklogAndRefuseSamplesOnceTheJobHasEnded) {
  script_.is_stuck = true;
  SampleStream stream;
  const Job job = transcriber_.submit_stream(stream, options_);
  ASSERT_TRUE(stream.push(numbered(std::vector(120, 1)).values));
  EXPECT_FALSE(stream.wait_for_room(std::chrono::milliseconds(1)));
  auto blocked = std::async(std::launch::async, [&] { return stream.push(std::array{0.0F}); });
  job.cancel();
  EXPECT_FALSE(blocked.get());
}

TEST_F(Streams, ThatAnExceptionEndsAreIncomplete) {
  for (const bool closes : {false, true}) {
    Job job(Transcript{});
    EXPECT_ANY_THROW({
      SampleStream stream;
      job = transcriber_.submit_stream(stream, options_);
      stream.push(numbered({1}).values);
      if (closes) stream.close();
      throw std::runtime_error("the microphone has gone");
    });
    EXPECT_EQ(job.get().text, "1");
    EXPECT_EQ(job.get().complete, closes);
  }
}

TEST_F(Streams, MayBeFilledBeforeTheyAreSubmittedAndEndWhenDestroyed) {
  std::optional<SampleStream> stream(std::in_place);
  for (int half = 0; half < 2; ++half) stream->push(numbered(std::vector(40, 1)).values);
  EXPECT_THAT([&] { return transcriber_.submit_stream(*stream, {.beam_size = 99}); },
              fails_with(ErrorCode::invalid_argument, "beam_size"));
  const Job job = transcriber_.submit_stream(*stream, options_);
  EXPECT_THAT([&] { return transcriber_.submit_stream(*stream, options_); },
              fails_with(ErrorCode::invalid_argument, "only once"));
  stream.reset();
  EXPECT_EQ(job.get().segments.size(), 80);
}

TEST_F(Streams, RefuseWhatCannotBe) {
  EXPECT_THAT([] { return SampleStream(1); }, fails_with(ErrorCode::bad_audio, "1 Hz"));
  EXPECT_THAT([] { return SampleStream(16000, 0); },
              fails_with(ErrorCode::bad_audio, "0 channels"));
  SampleStream stream;
  stream.close();
  EXPECT_THAT([&] { return stream.push({}); }, fails_with(ErrorCode::invalid_argument, "closed"));
  EXPECT_EQ(transcriber_.submit_stream(stream, options_).get().duration, 0);
}

class Pipes : public WithFakeModel {
 protected:
  fs::path make_pipe(const std::string& name) {
    EXPECT_EQ(::mkfifo((scratch_ / name).c_str(), 0600), 0);
    return scratch_ / name;
  }

  Scratch scratch_;
};

// There are more of each kind than there are readers, and the batches' patience is endless.
TEST_F(Pipes, StalledPipesAndStreamsDelayNoOtherRecording) {
  const std::string wav = numbered_wav(count_from(1, 20));
  std::list<SampleStream> streams(4);
  std::list<File> writers;
  std::vector<Job> stalled;
  std::vector<Job> never_written;
  for (SampleStream& stream : streams) {
    never_written.push_back(
        transcriber_.submit(make_pipe(concat("idle", writers.size())), options_));
    const fs::path pipe = make_pipe(concat("slow", writers.size()));
    stalled.push_back(transcriber_.submit(pipe, options_));
    writers.emplace_back(pipe, O_WRONLY).write(wav.substr(0, wav.size() / 2));
    stalled.push_back(transcriber_.submit_stream(stream, options_));
    stream.push(numbered(count_from(1, 10)).values);
  }
  for (int round = 0; round < 4; ++round) {  // So that one of them cannot fill a batch.
    const Job other = transcriber_.submit(numbered({7, 8}), options_);
    ASSERT_TRUE(other.wait_for(kDeadline));
    EXPECT_EQ(other.get().text, "7 8");
  }

  for (const File& writer : writers) writer.write(wav.substr(wav.size() / 2));
  for (SampleStream& stream : streams) stream.push(numbered(count_from(11, 10)).values);
  writers.clear();
  streams.clear();
  for (const Job& job : stalled) EXPECT_EQ(job.get().text, join(count_from(1, 20), " "));
}

TEST_F(Pipes, AFaultInOneFailsItsJob) {
  const fs::path pipe = make_pipe("pipe");
  const Job job = transcriber_.submit(pipe, options_);
  File(pipe, O_WRONLY).write("no audio");
  EXPECT_THAT([&] { return job.get(); }, fails_with(ErrorCode::bad_audio, "not an audio"));
}

TEST_F(Pipes, TwoJobsOnOneNeverShareItsBytes) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const std::array jobs{transcriber_.submit(FileDescriptor{ends[0]}, options_),
                        transcriber_.submit(FileDescriptor{ends[0]}, options_)};
  File(ends[1], "the pipe").write(numbered_wav(count_from(1, 60)));
  for (const int end : ends) ::close(end);
  std::set<std::string> outcomes;
  for (const Job& job : jobs) {
    try {
      outcomes.insert(job.get().text);
    } catch (const Error& error) {
      outcomes.insert(error.what());
    }
  }
  EXPECT_THAT(outcomes,
              testing::ElementsAre(join(count_from(1, 60), " "), testing::EndsWith("is empty")));
}

}  // namespace
}  // namespace pinna::test
