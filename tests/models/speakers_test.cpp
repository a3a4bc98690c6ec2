#include <gmock/gmock.h>

#include <set>

#include "base/file.hpp"
#include "base/json.hpp"
#include "models/speakers/speaker_models.hpp"
#include "pinna/pinna.hpp"
#include "speakers/groups.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

TEST(SpeakerModels, AgreeWithTheirReferenceCode) {
  if (!exists(random_checkpoint("done")))
    GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
  const fs::path folder = random_checkpoint("speakers");
  const auto expected = nlohmann::json::parse(read_file(folder / "expected.json"));
  const std::string signal = read_file(random_checkpoint("signal1.f32"));
  const std::map<std::string, runner::SpeakerModel> models{
      {"resemblyzer", speakers::open_resemblyzer()},
      {"campplus", speakers::open_campplus(folder / "campplus_cn_common.bin")},
      {"pyannet", speakers::open_pyannet(folder / "pytorch_model.bin")}};
  const DeviceScope scope(Device{});
  kernels::Cpu cpu(kernels::chosen_isa(), 1);
  for (const auto& [name, model] : models) {
    for (const bool has_kernels : {false, true}) {
      const nn::Context context(scope, at::kFloat, has_kernels ? &cpu : nullptr);
      const std::span samples(reinterpret_cast<const float*>(signal.data()),
                              name == "pyannet" ? speakers::kChunkSamples : speakers::kClipSamples);
      auto found = context.download((*model.load({context, *model.checkpoint()}))(
          context, context.upload(samples).unsqueeze(0)));
      auto wanted = expected.at(name).get<std::vector<float>>();
      ASSERT_EQ(found.size(), wanted.size());
      speakers::normalize(found);
      speakers::normalize(wanted);
      EXPECT_GT(speakers::dot(found, wanted), has_kernels ? 0.95 : 0.9999) << name << has_kernels;
    }
  }
  EXPECT_THAT([&] { speakers::open_campplus(folder / "pytorch_model.bin"); },
              fails_with(ErrorCode::bad_model, "architecture of CAM++"));
}

TEST(Speakers, LabelTheWordsAndChangeNone) {
  Transcriber transcriber({.model = kWhisper});
  const Samples talk = conversation("ABAB");
  std::vector<Segment> announced;
  const Transcript labelled = transcriber.transcribe(
      talk, {.on_segment = [&](const Segment& segment) { announced.push_back(segment); },
             .speakers = "auto"});
  EXPECT_EQ(labelled.text, transcriber.transcribe(talk).text);
  EXPECT_EQ(announced, labelled.segments);
  EXPECT_THAT(render(Format::txt, "", labelled),
              testing::MatchesRegex("(SPEAKER_00: [^\n]*\nSPEAKER_01: [^\n]*\n){2}"));
  EXPECT_EQ(labelled.speakers, transcriber.submit_speakers(talk).get().speakers);
  transcriber.unload(Part::speaker_model);
  EXPECT_FALSE(transcriber.statistics().replicas.front().speaker_model);
}

TEST(Speakers, WhoTalkAtOnceInTwoChannelsKeepTheirOwnWords) {
  const Samples left = conversation("A");
  const Samples right = conversation("B");
  Samples both{.values = std::vector<float>(2 * right.values.size()), .channels = 2};
  for (std::size_t i = 0; i < left.values.size(); ++i) both.values.at(2 * i) = left.values[i];
  for (std::size_t i = 0; i < right.values.size(); ++i) both.values[(2 * i) + 1] = right.values[i];
  Transcriber transcriber({.model = kWhisper});
  const Transcript heard = transcriber.transcribe(both, {.language = "en", .speakers = "auto"});
  const Transcript split = transcriber.transcribe(both, {.language = "en", .split_channels = true});
  std::set<std::pair<int, std::string>> pairs;
  for (const Segment& segment : heard.segments) {
    EXPECT_EQ(segment.channel, 0);
    const auto own = std::ranges::find(split.segments, segment.avg_logprob, &Segment::avg_logprob);
    ASSERT_NE(own, split.segments.end());
    pairs.emplace(own->channel, segment.speaker);
  }
  EXPECT_EQ(heard.speakers.size(), 2);
  EXPECT_EQ(pairs.size(), 2);
}

TEST(Speakers, OfALiveStreamComeWithEachUtteranceAndChangeNoWord) {
  Transcriber transcriber({.model = kWhisper});
  const auto listen = [&](TranscribeOptions options) {
    options.language = "en";
    LiveStream stream = transcriber.live_from(conversation("ABA"), options, {.step = 4});
    std::pair<std::vector<Word>, std::string> words_and_names;
    auto& [words, names] = words_and_names;
    while (const auto event = stream.next_event()) {
      words.insert(words.end(), event->words.begin(), event->words.end());
      const std::string& name = event->segment.speaker;
      if (!name.empty() && !names.ends_with(name)) names += name;
    }
    return words_and_names;
  };
  const Speaker deep = transcriber.learn_speaker("Deep", conversation("B"));
  const auto [words, names] = listen({.speakers = "auto", .known_speakers = {deep}});
  EXPECT_EQ(names, "SPEAKER_00DeepSPEAKER_00");
  EXPECT_THAT(listen({}), testing::Pair(words, ""));
}

TEST(Speakers, OfALiveStreamAreToldApartByTheirChannels) {
  // The second voice says too little to be counted in a mix.
  const std::vector<float> left = conversation("A").values;
  std::vector<float> right = conversation("B").values;
  right.resize(22000);
  Samples both{.channels = 2};
  for (const float sample : left) both.values.insert(both.values.end(), {sample, 0});
  both.values.resize(both.values.size() + 32000);
  for (const float sample : right) both.values.insert(both.values.end(), {0, sample});
  both.values.resize(both.values.size() + 32000);
  Transcriber transcriber({.model = kWhisper});
  const auto count = [&](const Samples& audio) {
    LiveStream stream =
        transcriber.live_from(audio, {.language = "en", .speakers = "auto"}, {.step = 10});
    std::set<std::string> names;
    while (const auto event = stream.next_event()) {
      if (!event->segment.speaker.empty()) names.insert(event->segment.speaker);
    }
    return names.size();
  };
  EXPECT_EQ(count(both), 2);
  EXPECT_EQ(count({decode(both).samples}), 1);
}

TEST(Speakers, DoNotDependOnTheBatchOrTheThreads) {
  const auto find = [](int count) {
    return Transcriber(
               {.model = kNoSpeechModel, .device = "cpu", .batch_size = count, .threads = count})
        .submit_speakers(conversation("ABBABA"))
        .get();
  };
  EXPECT_TRUE(find(1) == find(3));
}

TEST(Speakers, AreFoundWithoutASpeechModelInAnyAudio) {
  Transcriber transcriber({.model = kNoSpeechModel});
  const auto count = [&](Audio audio) {
    return transcriber.submit_speakers(std::move(audio)).get().speakers.size();
  };
  EXPECT_EQ(count(conversation("AAA")), 1);
  EXPECT_EQ(count(Samples{std::vector<float>(99999)}), 0);
  Samples second = sample_audio();
  second.values.resize(16000);
  EXPECT_EQ(count(second), 1);
  EXPECT_THAT([&] { return transcriber.learn_speaker("Ann", second); },
              fails_with(ErrorCode::bad_audio, "less than 2 s of speech"));
  EXPECT_THAT([&] { return transcriber.learn_speaker("Ann", Samples{std::vector<float>(99999)}); },
              fails_with(ErrorCode::bad_audio, "holds no speech"));
  const Speaker deep = transcriber.learn_speaker("Deep", conversation("B"));
  EXPECT_THAT(
      transcriber.submit_speakers(conversation("AB"), {.known_speakers = {deep}}).get().speakers,
      testing::ElementsAre(testing::Field(&Speaker::name, "SPEAKER_00"),
                           testing::Field(&Speaker::name, "Deep")));
  EXPECT_THAT([&] { return transcriber.transcribe(kSample); },
              fails_with(ErrorCode::invalid_argument, "only speakers"));
  EXPECT_THAT([&] { return transcriber.submit_speakers(kSample, {.digits = true}); },
              fails_with(ErrorCode::invalid_argument, "digits has no effect"));
}

}  // namespace
}  // namespace pinna::test
