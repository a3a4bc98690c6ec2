#include "options/check.hpp"

#include "base/error.hpp"
#include "pinna/option_table.hpp"
#include "text/unicode.hpp"

namespace pinna::options {
namespace {

constexpr std::size_t kHotwordBytes = 200;

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::invalid_argument, parts...);
}

void require_utf8(const char* name, const std::string& text) {
  if (text::is_text(text)) return;
  fail(ErrorCode::invalid_argument, name, " is not text in UTF-8: ", text::valid_utf8(text));
}

}  // namespace

void check(const ModelOptions& options) {
  for (const auto& option : model_option_table()) option.check(options);
  require(!options.graphs || !options.no_graphs, "graphs and no_graphs exclude each other");
}

void check(const TranscribeOptions& options) {
  for (const auto& option : transcribe_option_table()) option.check(options);
  const TranscribeOptions defaults;
  require(options.vad || options.vad_threshold == defaults.vad_threshold,
          "vad_threshold has no effect without voice activity detection");
  require(options.channel == 0 || !options.split_channels,
          "one channel cannot be picked when the channels are split");
  require(!options.hotwords.empty() || options.hotword_boost == defaults.hotword_boost,
          "hotword_boost has no effect without hotwords");
  require_utf8("the prompt", options.prompt);
  for (const std::string& hotword : options.hotwords) {
    require(hotword.size() <= kHotwordBytes, "a hotword has ", hotword.size(),
            " bytes; the limit is ", kHotwordBytes);
    require_utf8("a hotword", hotword);
  }
}

void check_use(const TranscribeOptions& options, Use use, std::string_view reason) {
  for (const auto& option : transcribe_option_table()) {
    require(option.applies_to(use) || option.is_default(options), option.name, ' ', reason);
  }
}

}  // namespace pinna::options
