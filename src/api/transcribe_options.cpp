#include "api/transcribe_options.hpp"

#include "audio/source.hpp"
#include "base/error.hpp"
#include "base/range.hpp"
#include "pinna/word_lists.hpp"
#include "text/unicode.hpp"

namespace pinna::api {
namespace {

constexpr int kWidestBeam = 1000;
constexpr std::size_t kMostHotwords = 10000;
constexpr std::size_t kHotwordBytes = 200;
constexpr std::size_t kPromptBytes = 8192;
constexpr double kMostBoost = 10;

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::invalid_argument, parts...);
}

void check_text(const char* name, const std::string& text, std::size_t limit) {
  require(text.size() <= limit, name, " has ", text.size(), " bytes; the limit is ", limit);
  if (!text::is_text(text)) {
    fail(ErrorCode::invalid_argument, name, " is not text in UTF-8: ", text::valid_utf8(text));
  }
}

}  // namespace

void check(const TranscribeOptions& options) {
  const TranscribeOptions usual;
  require(options.vad_threshold > 0 && options.vad_threshold < 1, "vad_threshold is ",
          options.vad_threshold, ", but must lie between 0 and 1");
  require(options.vad || options.vad_threshold == usual.vad_threshold,
          "vad_threshold has no effect without voice activity detection");
  check_range("beam_size", options.beam_size, 0, kWidestBeam);
  check_range("nbest", options.nbest, 0, kWidestBeam);
  check_range("beam_threshold", options.beam_threshold.value_or(1), 1, 100);
  check_range("lm_weight", options.lm_weight.value_or(0), 0, 100);
  check_range("word_bonus", options.word_bonus.value_or(0), -100, 100);
  check_range("the size of the lexicon", options.lexicon.size(), 0, kMostLexiconWords);
  check_range("channel", options.channel, 0, audio::kMaxChannels);
  require(options.channel == 0 || !options.split_channels,
          "one channel cannot be picked when the channels are split");

  check_text("the prompt", options.prompt, kPromptBytes);
  require(options.hotwords.size() <= kMostHotwords, "there are ", options.hotwords.size(),
          " hotwords; the limit is ", kMostHotwords);
  for (const std::string& hotword : options.hotwords) {
    check_text("a hotword", hotword, kHotwordBytes);
  }
  require(options.hotword_boost > 0 && options.hotword_boost <= kMostBoost, "hotword_boost is ",
          options.hotword_boost, ", but must be above 0 and at most ", kMostBoost);
  require(!options.hotwords.empty() || options.hotword_boost == usual.hotword_boost,
          "hotword_boost has no effect without hotwords");
}

}  // namespace pinna::api
