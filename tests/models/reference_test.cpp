// Pinna against transformers and FunASR, on the random checkpoints of tests/reference.

#include <gmock/gmock.h>

#include <cstring>
#include <map>

#include "audio/source.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "inference/window_options.hpp"
#include "loader/families.hpp"
#include "models/whisper/config.hpp"
#include "runner/staged_runner.hpp"
#include "search/autoregressive/segments.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class Reference : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!exists(folder_)) GTEST_SKIP() << "this build has no PINNA_REFERENCE_PYTHON";
    expected_ = nlohmann::json::parse(read_file(folder_ / "expected.json"));
    model_ = loader::open_model(folder_);
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      const std::string bytes = read_file(random_checkpoint(concat("signal", i, ".f32")));
      windows_.at(i).samples.resize(bytes.size() / sizeof(float));
      std::memcpy(windows_.at(i).samples.data(), bytes.data(), bytes.size());
      const TranscribeOptions asked{.timestamps = expected_[i].value("timestamps", true),
                                    .itn = expected_[i].value("itn", true),
                                    .safeguards = false,
                                    .beam_size = 1,
                                    .prompt = expected_[i].value("context", ""),
                                    .target_language = expected_[i].value("target", "")};
      windows_.at(i).options = inference::window_options(*model_, {}, asked);
      // It is set after the checks, which refuse it for turbo's shape.
      if (expected_[i].value("translate", false)) windows_.at(i).options.target_language = "en";
      if (expected_[i].contains("given")) windows_.at(i).options.language = expected_[i]["given"];
      all_.push_back(&windows_.at(i));
    }
  }

  // The relative error of the encoder's output for a window, which is row `row` of `encoded`.
  double error(const nn::Context& context, const runner::Encoded& encoded, std::int64_t row,
               std::size_t window) {
    const auto actual = context.download(encoded.states[row].narrow(0, 0, encoded.lengths[row]));
    const std::vector<double> expected = expected_[window]["states"];
    EXPECT_EQ((actual.size() + 96) / 97, expected.size());
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      difference += std::pow(actual.at(97 * i) - expected[i], 2);
      size += std::pow(expected[i], 2);
      largest_error_ = std::max(largest_error_, std::abs(actual.at(97 * i) - expected[i]));
    }
    return std::sqrt(difference / size);
  }

  // The rows join at different steps, so each is at a position of its own.
  std::map<const inference::Window*, search::WindowResult> transcribe_all(
      Precision precision = Precision::f32) {
    const bool pads = model_->capabilities().options.contains("full_frames");
    const auto runner =
        runner::make_runner(*model_, {.precision = precision, .threads = 2, .full_frames = pads});
    runner->prepare(all_.size(), {});
    std::map<const inference::Window*, search::WindowResult> heard;
    for (std::size_t step = 0; heard.size() < all_.size(); ++step) {
      if (step < all_.size()) runner->admit(std::span(all_).subspan(step, 1));
      for (auto& [window, result] : runner->step().finished) {
        result.complete();
        heard[window] = std::move(result);
      }
    }
    return heard;
  }

  fs::path folder_ = random_checkpoint(GetParam());
  nlohmann::json expected_;
  double largest_error_ = 0;
  std::unique_ptr<runner::Family> model_;
  std::array<inference::Window, 3> windows_;
  std::vector<const inference::Window*> all_;
};

TEST_P(Reference, TheEncoderMatchesAloneAndInAPaddedBatch) {
  const DeviceScope scope{Device()};
  const nn::Context context(scope, at::kFloat, nullptr);
  const auto encoder = model_->load_encoder(context, {.full_frames = true});
  const auto encoded = encoder->encode(context, all_);
  for (int i = 0; i < 3; ++i) {
    EXPECT_LT(error(context, encoded, i, i), 1e-4) << i;
    const auto& model = model_->capabilities();
    const auto samples = static_cast<std::int64_t>(
        model.options.contains("full_frames") ? model.windows.longest : all_[i]->samples.size());
    EXPECT_EQ(encoded[i].sizes().vec(), model_->output_shape(samples));
  }
  EXPECT_LT(error(context, encoder->encode(context, std::span(all_).first(1)), 0, 0), 1e-4);
  EXPECT_LT(largest_error_, 1e-3);
  EXPECT_FALSE(exists(folder_ / "sprung"));
}

TEST_P(Reference, TheEncoderComesCloseInEightAndSixteenBits) {
  const DeviceScope scope{Device()};
  const auto first_error = [&](const nn::Context& context) {
    return error(context,
                 model_->load_encoder(context, {.full_frames = true})
                     ->encode(context, std::span(all_).first(1)),
                 0, 0);
  };
  for (const auto isa : kernels::available_isas()) {
    kernels::Cpu cpu(isa, 2);
    EXPECT_LT(first_error({scope, at::kFloat, &cpu}), 0.1) << to_string(isa);
  }
  EXPECT_LT(first_error({scope, at::kHalf, nullptr}), 0.01);
  EXPECT_LT(first_error({scope, at::kBFloat16, nullptr}), 0.1);
}

TEST_P(Reference, JoinedWindowsGiveTheBitsOfEachAlone) {
  if (!model_->joins_windows()) GTEST_SKIP() << "the kernels take its windows one at a time";
  const auto runner = runner::make_runner(*model_, {.precision = Precision::int8, .threads = 2});
  runner->prepare(all_.size(), {inference::Stage::encode});
  EXPECT_GE(runner->admission().max_windows, all_.size());
  const auto joined = runner->encode(all_);
  for (std::size_t i = 0; i < all_.size(); ++i) {
    EXPECT_TRUE(joined.at(i).bytes == runner->encode(std::span(all_).subspan(i, 1)).at(0).bytes)
        << i;
  }
}

class WhisperReference : public Reference {
 protected:
  [[nodiscard]] std::vector<search::TimedTokens> segments_of(
      std::size_t window, std::span<const search::Token> tokens) const {
    return split_at_timestamps(whisper::Config(folder_).rules, tokens,
                               audio::seconds(std::ssize(all_[window]->samples)))
        .segments;
  }

  static std::string describe(const std::vector<search::TimedTokens>& segments) {
    std::string text;
    for (const auto& [start, end, tokens] : segments) {
      text += concat('\n', start, " to ", end, ':');
      for (const auto& token : tokens) text += concat(' ', token.id);
    }
    return text;
  }
};

TEST_P(WhisperReference, BeamSearchAfterAPromptGivesTheSameTokens) {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    windows_.at(i).options.beam_size = 4;
    expected_[i]["prompt"].get_to(windows_.at(i).options.prompt);
  }
  auto heard = transcribe_all();
  for (std::size_t i = 0; i < all_.size(); ++i) {
    std::vector<search::Token> tokens;
    for (const auto& token : expected_[i]["beam"]) tokens.push_back({token});
    EXPECT_EQ(describe(heard[all_[i]].segments), describe(segments_of(i, tokens)));
  }
  EXPECT_NE(describe(heard[all_[2]].segments), "");
}

TEST_P(WhisperReference, AlignmentGivesTheSameTimes) {
  TranscribeOptions asked = *windows_[2].options.asked;
  asked.word_timestamps = true;
  windows_[2].options = inference::window_options(*model_, {}, asked);
  const auto tokens = transcribe_all()[all_[2]].segments.at(0).tokens;
  std::vector<double> starts(tokens.size());
  std::ranges::transform(tokens, starts.begin(),
                         [](const auto& token) { return token.time.start; });
  starts.push_back(tokens.back().time.end);
  EXPECT_THAT(starts, testing::Pointwise(testing::DoubleNear(0.021),
                                         expected_[2]["starts"].get<std::vector<double>>()));
}

TEST_P(WhisperReference, GreedySearchGivesTheSameTokens) {
  auto heard = transcribe_all();
  std::size_t compared = 0;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    EXPECT_EQ(heard[all_[i]].language, expected_[i].value("language", ""));
    std::vector<search::Token> tokens;
    for (const auto& token : expected_[i]["tokens"]) tokens.push_back({token[0], token[1]});
    const auto wanted = segments_of(i, tokens);
    const auto& actual = heard[all_[i]].segments;
    ASSERT_EQ(describe(actual), describe(wanted));
    for (std::size_t s = 0; s < wanted.size(); ++s) {
      for (std::size_t t = 0; t < wanted[s].tokens.size(); ++t, ++compared) {
        EXPECT_NEAR(actual[s].tokens[t].logprob, wanted[s].tokens[t].logprob, 1e-3);
      }
    }
  }
  EXPECT_GE(compared, 20);
}

class PromptedReference : public Reference {
 protected:
  static std::vector<search::Token> tokens_of(search::WindowResult result) {
    search::join_segments(result.segments);
    return result.segments.at(0).tokens;
  }
};

TEST_P(PromptedReference, GreedySearchGivesTheSameLanguageAndTokens) {
  auto heard = transcribe_all();
  for (std::size_t i = 0; i < all_.size(); ++i) {
    EXPECT_EQ(heard[all_[i]].language, expected_[i].value("language", ""));
    const std::vector<search::Token> tokens = tokens_of(heard[all_[i]]);
    ASSERT_EQ(tokens.size(), expected_[i]["tokens"].size()) << i;
    for (std::size_t t = 0; t < tokens.size(); ++t) {
      ASSERT_EQ(tokens[t].id, expected_[i]["tokens"][t][0].get<int>()) << i << ' ' << t;
      EXPECT_NEAR(tokens[t].logprob, expected_[i]["tokens"][t][1], 1e-3);
    }
  }
}

// Rounding may turn a near tie, after which the texts differ.
TEST_P(PromptedReference, TheKernelsComeCloseAndGiveTheSameBitsInAnyBatch) {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    windows_.at(i).options.language = expected_[i]["language"];
    windows_.at(i).options.detect_language = false;
  }
  auto together = transcribe_all(Precision::int8);
  std::size_t agreeing = 0;
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    all_ = {&windows_.at(i)};
    const auto tokens = tokens_of(transcribe_all(Precision::int8)[all_[0]]);
    EXPECT_TRUE(std::ranges::equal(tokens, tokens_of(together[all_[0]]), {},
                                   &search::Token::logprob, &search::Token::logprob));
    for (std::size_t t = 0; t < tokens.size() && tokens[t].id == expected_[i]["tokens"][t][0];
         ++t, ++agreeing) {
      EXPECT_NEAR(tokens[t].logprob, expected_[i]["tokens"][t][1], 0.3);
    }
  }
  EXPECT_GE(agreeing, 15);
}

using FrameReference = Reference;

TEST_P(FrameReference, GivesTheSameTokensTimesAndTags) {
  auto heard = transcribe_all();
  for (std::size_t i = 0; i < all_.size(); ++i) {
    search::WindowResult& actual = heard[all_[i]];
    nlohmann::json tokens;
    nlohmann::json frames;
    std::string text;
    for (const auto& segment : actual.segments) {
      for (const auto& token : segment.tokens) {
        tokens.push_back(token.id);
        frames.push_back(
            {std::lround(token.time.start / 0.08), std::lround(token.time.end / 0.08)});
        text += model_->spelling(token.id);
      }
    }
    ASSERT_GE(tokens.size(), 2);
    EXPECT_EQ(tokens, expected_[i]["tokens"]);
    EXPECT_EQ(frames, expected_[i].value("frames", frames));
    EXPECT_EQ(trim(text), expected_[i].value("text", std::string(trim(text))));
    EXPECT_EQ(concat(actual.language, ' ', actual.tags["emotion"], ' ', actual.tags["event"]),
              expected_[i].value("tags", "  "));
  }
}

std::string checkpoint_name(const testing::TestParamInfo<std::string>& test) {
  return test.param;
}

INSTANTIATE_TEST_SUITE_P(Of, Reference,
                         testing::Values("whisper_english", "whisper_large_v3", "whisper_turbo",
                                         "whisper_distil", "wav2vec2_base", "wav2vec2_large",
                                         "wav2vec2_archive", "wav2vec2_pickle", "canary",
                                         "qwen3_asr", "parakeet_ctc", "parakeet_tdt", "sensevoice"),
                         checkpoint_name);
INSTANTIATE_TEST_SUITE_P(Of, PromptedReference, testing::Values("canary", "qwen3_asr"),
                         checkpoint_name);
INSTANTIATE_TEST_SUITE_P(Of, FrameReference,
                         testing::Values("parakeet_ctc", "parakeet_tdt", "sensevoice"),
                         checkpoint_name);
INSTANTIATE_TEST_SUITE_P(Of, WhisperReference,
                         testing::Values("whisper_english", "whisper_large_v3", "whisper_turbo",
                                         "whisper_distil"),
                         checkpoint_name);

}  // namespace
}  // namespace pinna::test
