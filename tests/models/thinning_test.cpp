#include "nn/thinning.hpp"

#include <gmock/gmock.h>

#include "loader/families.hpp"
#include "pinna/transcriber.hpp"
#include "support/errors.hpp"
#include "support/same_words.hpp"
#include "support/speech.hpp"

namespace pinna::test {
namespace {

TEST(Thinning, KeepsTheLeadingFramesAndCountsEveryFrameOnce) {
  for (const std::int64_t frames : {1, 4, 11, 12, 150, 1500}) {
    for (std::int64_t leading = 0; leading < frames + 30; leading += 3) {
      const auto thinning = nn::Thinning::keeping(leading, frames);
      ASSERT_TRUE(thinning.keeps(leading));
      ASSERT_FALSE((nn::Thinning{thinning.rows - 7, frames}.keeps(leading)));
      ASSERT_FALSE((nn::Thinning{thinning.rows + 1, frames}.keeps(leading)));
      std::vector<float> counts(thinning.rows);
      for (std::int64_t frame = 0; frame < frames; ++frame) ++counts.at(thinning.row_of(frame));
      const auto [begin, end, times] = thinning.repeated();
      for (std::size_t row = 0; row < counts.size(); ++row) {
        const auto at = static_cast<std::int64_t>(row);
        ASSERT_EQ(counts[row], row >= begin && row < end ? times : 1);
        ASSERT_EQ(thinning.row_of(thinning.frame_of(at)), at);
        ASSERT_TRUE(at >= leading || thinning.frame_of(at) == at);
      }
    }
  }
}

// Encoded files hold only the number of rows.
TEST(Thinning, HasTheLayoutThatStoredFilesDependOn) {
  const nn::Thinning thinning{478, 1500};
  EXPECT_EQ(thinning.repeated(), (kernels::RepeatedKeys{328, 474, 8}));
}

TEST(Thinning, EncodesSpeechNearlyAsFullFramesDoAloneAndInABatch) {
  const auto model = loader::open_model(hub::ModelFolder(pull(kWhisper)));
  const std::vector<float> speech = sample_audio().values;
  const inference::Window shorter{{speech.begin(), speech.begin() + 32000}};
  const inference::Window longer{{speech.begin(), speech.begin() + 96000}};
  const std::array windows{&shorter, &longer};
  const DeviceScope scope{Device()};
  const nn::Context context(scope, at::kFloat, nullptr);
  const auto error = [](const at::Tensor& actual, const at::Tensor& expected) {
    return (actual.sub(expected).norm() / expected.norm()).item<double>();
  };
  const auto encoder = model->load_encoder(context, {});
  const at::Tensor alone = encoder->encode(context, std::span(windows).first(1))[0];
  EXPECT_EQ(alone.sizes().vec(), model->output_shape(32000));
  EXPECT_LT(alone.size(0), 350);
  EXPECT_EQ(model->output_shape(31999).front(), 1500);
  EXPECT_LT(error(encoder->encode(context, windows)[0], alone), 1e-3);

  const at::Tensor full = model->load_encoder(context, {.full_frames = true})
                              ->encode(context, std::span(windows).first(1))[0];
  EXPECT_LT(error(alone.narrow(0, 0, 100), full.narrow(0, 0, 100)), 0.12);
  kernels::Cpu cpu(kernels::chosen_isa(), 2);
  const nn::Context packed(scope, at::kFloat, &cpu);
  const auto quantized = model->load_encoder(packed, {});
  EXPECT_LT(error(quantized->encode(packed, std::span(windows).first(1))[0], alone), 0.1);
}

TEST(Thinning, KeepsTheWordsTheirTimesAndTheLanguage) {
  for (const Precision precision : {Precision::int8, Precision::f32}) {
    const auto hear = [&](bool full_frames) {
      return Transcriber({.model = "tiny", .precision = precision, .full_frames = full_frames})
          .submit_part(kSample, 4.2, 3.4, {.word_timestamps = true})
          .get();
    };
    const Transcript full = hear(true);
    const Transcript thinned = hear(false);
    EXPECT_EQ(thinned.language, "en");
    const std::vector<Word> words = words_in(thinned);
    const std::vector<Word> expected = words_in(full);
    ASSERT_GE(expected.size(), 5);
    ASSERT_EQ(words.size(), expected.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      EXPECT_EQ(words[i].text, expected[i].text);
      EXPECT_NEAR(words[i].start, expected[i].start, 0.1);
      EXPECT_NEAR(words[i].probability, expected[i].probability, 0.15);
    }
  }
}

TEST(Thinning, AThinnedFileIsNotUpToDateForFullFrames) {
  const Scratch scratch;
  const std::string model = "tiny";
  Transcriber thinning({.model = model});
  Transcriber full({.model = model, .full_frames = true});
  thinning.encode(kSample, scratch / "encoded");
  EXPECT_FALSE(full.is_encoded(kSample, scratch / "encoded"));
  full.encode(kSample, scratch / "encoded");
  EXPECT_TRUE(full.is_encoded(kSample, scratch / "encoded"));
  EXPECT_TRUE(thinning.is_encoded(kSample, scratch / "encoded"));
}

TEST(Thinning, CannotBeTurnedOffForAModelThatPadsNothing) {
  EXPECT_THAT([] { Transcriber({.model = kSmallCtc, .full_frames = true}); },
              fails_with(ErrorCode::invalid_argument, "Whisper"));
}

}  // namespace
}  // namespace pinna::test
