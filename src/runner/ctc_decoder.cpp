#include "runner/ctc_decoder.hpp"

#include <limits>

#include "nn/select.hpp"
#include "runner/one_language.hpp"

namespace pinna::runner {
namespace {

class CtcDecoder final : public Decoder {
 public:
  explicit CtcDecoder(const search::CtcRules& rules) : rules_(rules) {}

  void admit(const nn::Context& context, Windows windows, const Encoded& encoded) override {
    const auto best = nn::best_tokens(context, encoded.states);
    for (std::size_t i = 0; i < windows.size(); ++i) {
      search::CtcRules rules = rules_;
      if (!windows[i]->options.timestamps) rules.pause_seconds = std::numeric_limits<double>::max();
      const auto frames = std::span(best).subspan(i * encoded.states.size(1), encoded.lengths[i]);
      search::Hypothesis heard = search::ctc_greedy(rules, frames);
      if (windows[i]->options.safeguards && search::is_guesswork(heard)) heard = {};
      report_.finished.emplace_back(windows[i], std::move(heard));
    }
  }

  engine::StepReport step(const nn::Context& /*context*/) override {
    return std::exchange(report_, {});
  }

  void drop(const engine::Window* window) override {
    std::erase_if(report_.finished, [&](const auto& row) { return row.first == window; });
  }

  void clear() override { report_ = {}; }

 private:
  search::CtcRules rules_;
  engine::StepReport report_;
};

}  // namespace

engine::WindowOptions ctc_options(const TranscribeOptions& options, const std::string& language) {
  const auto refuse = [](bool wanted, const char* what) {
    if (wanted) fail(ErrorCode::invalid_argument, "a CTC model takes no ", what, "; Whisper does");
  };
  refuse(options.beam_size > 1, "beam size");
  refuse(!options.prompt.empty(), "prompt");
  refuse(!options.hotwords.empty(), "hotwords");
  engine::WindowOptions window = one_language_options(options, language);
  window.timestamps = options.timestamps;
  window.safeguards = options.safeguards;
  return window;
}

std::unique_ptr<Decoder> make_ctc_decoder(const search::CtcRules& rules,
                                          const DecoderOptions& options) {
  options.refuse_graphs();
  return std::make_unique<CtcDecoder>(rules);
}

}  // namespace pinna::runner
