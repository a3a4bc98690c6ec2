#include <gmock/gmock.h>

#include "base/file.hpp"
#include "pinna/pinna.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

class Stages : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(ctc_)) GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
  }

  fs::path copy_of(const fs::path& model) {
    copy(model, scratch_ / "copy");
    return scratch_ / "copy";
  }

  static ModelOptions decoder_of(const fs::path& model) {
    return {.model = model, .preload = {Part::decoder}};
  }

  Scratch scratch_;
  fs::path file_ = scratch_ / "a.safetensors";
  fs::path ctc_ = random_checkpoint("wav2vec2_base");
};

TEST_F(Stages, ApartOrStagedGiveTheTranscriptOfOneRunWhateverTheBatch) {
  Samples stereo = sample_audio(6);
  stereo.channels = 2;
  const TranscribeOptions options{
      .word_timestamps = true, .vad = false, .split_channels = true, .safeguards = false};
  for (const char* name :
       {"whisper_turbo", "wav2vec2_base", "parakeet_ctc", "parakeet_tdt", "sensevoice"}) {
    SCOPED_TRACE(name);
    const std::string model = random_checkpoint(name);
    const Transcript whole = Transcriber({.model = model}).transcribe(stereo, options);
    EXPECT_NE(whole.text, "");
    EXPECT_EQ(Transcriber({.model = model, .batch_size = 1, .threads = 1, .staged = true})
                  .transcribe(stereo, options),
              whole);

    Transcriber encoder({.model = model, .preload = {}});
    encoder.encode(stereo, file_, {.vad = false, .split_channels = true});
    EXPECT_FALSE(encoder.statistics().replicas.at(0).decoder);
    EXPECT_EQ(Transcriber(decoder_of(model))
                  .decode(file_, {.word_timestamps = true, .safeguards = false}),
              whole);
    remove(file_);
  }
}

TEST_F(Stages, TheSameWindowOfACallDecidesItsLanguageApartAsInOneRun) {
  // The second side fills a window while the first still has room in its own.
  std::vector<float> first = conversation("B").values;
  const std::vector<float> second = sample_audio(5).values;
  first.resize(second.size());
  Samples call{.channels = 2};
  for (std::size_t i = 0; i < second.size(); ++i) {
    call.values.insert(call.values.end(), {first[i], second[i]});
  }
  Transcriber whisper({.model = kWhisper});
  whisper.encode(call, file_);
  EXPECT_EQ(whisper.decode(file_), whisper.transcribe(call));
}

TEST_F(Stages, SenseVoicesTagsAreThereByNameToo) {
  const Segment first = Transcriber({.model = random_checkpoint("sensevoice")})
                            .transcribe(kSample, {.safeguards = false})
                            .segments.at(0);
  EXPECT_THAT(first.tags, testing::ElementsAre(testing::Pair("emotion", first.emotion),
                                               testing::Pair("event", first.event)));
}

TEST_F(Stages, WhisperDecodesWithoutItsEncoderAndSixteenBitsLoseNothing) {
  Transcriber whole({.model = kWhisper});
  whole.encode(kSample, file_, {.language = "en"});
  Transcriber decoder(decoder_of(kWhisper));
  EXPECT_EQ(decoder.decode(file_), whole.transcribe(kSample, {.language = "en"}));
  EXPECT_FALSE(decoder.statistics().replicas.at(0).encoder);
  remove(file_);

  // A CTC model's output layer stays in f32.
  for (const auto& [model, type] :
       {std::pair(random_checkpoint("whisper_short"), "\"BF16\""), {ctc_, "\"F32\""}}) {
    Transcriber narrow({.model = model, .precision = Precision::bf16});
    narrow.encode(kSample, file_);
    EXPECT_THAT(read_file(file_), testing::HasSubstr(type));
    EXPECT_EQ(narrow.decode(file_, {.safeguards = false}),
              narrow.transcribe(kSample, {.safeguards = false}));
    remove(file_);
  }
}

TEST_F(Stages, CtcDecodesWithoutWeightsButNotWithOthers) {
  Transcriber whole({.model = ctc_});
  whole.encode(kSample, file_);
  const fs::path copy = copy_of(ctc_);
  std::string weights = read_file(copy / "model.safetensors");
  for (std::size_t i = weights.size() / 2; i < weights.size(); ++i) {
    weights[i] ^= i % 4 == 0 ? 1 : 0;
  }
  scratch_.write("copy/model.safetensors", weights);
  EXPECT_THAT([&] { return Transcriber(decoder_of(copy)).decode(file_); },
              fails_with(ErrorCode::bad_model, "another model", "weights"));
  remove(copy / "model.safetensors");
  const TranscribeOptions options{.safeguards = false, .beam_size = 4};
  EXPECT_EQ(Transcriber(decoder_of(copy)).decode(file_, options),
            whole.transcribe(kSample, options));
  EXPECT_THAT(
      [&] { return Transcriber(decoder_of(random_checkpoint("parakeet_ctc"))).decode(file_); },
      fails_with(ErrorCode::bad_model, "another model", "wav2vec2_base"));
}

TEST_F(Stages, EncodingKnowsWhatIsDoneAndReplacesNothingElse) {
  Transcriber transcriber({.model = ctc_});
  const fs::path audio = scratch_.write("a.mp3", read_file(kSample));
  EXPECT_FALSE(transcriber.is_encoded(audio, file_));
  transcriber.encode(audio, file_);
  EXPECT_TRUE(transcriber.is_encoded(audio, file_));
  EXPECT_FALSE(transcriber.is_encoded(audio, file_, {.vad = false}));
  EXPECT_THAT([&] { transcriber.encode(kSample, file_); },
              fails_with(ErrorCode::io, "another recording"));
  EXPECT_THAT([&] { transcriber.encode(audio, audio); }, fails_with(ErrorCode::io, "in the way"));
  EXPECT_THAT([&] { return transcriber.decode(file_, {.vad = false}); },
              fails_with(ErrorCode::invalid_argument, "vad = true"));

  const std::string before = read_file(file_);
  scratch_.write("a.mp3", "no audio");
  EXPECT_FALSE(transcriber.is_encoded(audio, file_));
  EXPECT_THAT([&] { transcriber.encode(audio, file_); }, fails_with(ErrorCode::bad_audio));
  EXPECT_TRUE(read_file(file_) == before);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch_.path()), {}), 2);
}

TEST_F(Stages, ADamagedOrLaterFileIsRefused) {
  Transcriber transcriber({.model = ctc_});
  transcriber.encode(kSample, file_);
  const std::string sound = read_file(file_);
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(sound).replace(sound.find(from), from.size(), to);
  };
  for (const auto& [content, cause] : {std::pair(sound.substr(0, sound.size() - 1), "cut short"),
                                       {with(R"("version":"2")", R"("version":"3")"), "version 3"},
                                       {with(R"(\"begin\":0)", R"(\"begin\":1)"), "inconsistent"},
                                       {read_file(ctc_ / "model.safetensors"), "not from Pinna"}}) {
    scratch_.write("a.safetensors", content);
    EXPECT_THAT([&] { return transcriber.decode(file_); }, fails_with(ErrorCode::bad_audio, cause));
  }
}

TEST_F(Stages, ACutPyTorchFileIsRefusedWhereverItEnds) {
  for (const char* name : {"wav2vec2_archive", "wav2vec2_pickle"}) {
    remove_all(scratch_ / "copy");
    const fs::path copy = copy_of(random_checkpoint(name));
    const std::string whole = read_file(copy / "pytorch_model.bin");
    for (std::size_t length = 0; length < whole.size(); length = (length * 3) + 1) {
      scratch_.write("copy/pytorch_model.bin", whole.substr(0, length));
      EXPECT_THAT([&] { return Transcriber({.model = copy}); },
                  fails_with(ErrorCode::bad_model, "pytorch_model.bin"))
          << length;
    }
  }
}

}  // namespace
}  // namespace pinna::test
