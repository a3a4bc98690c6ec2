#include <atomic>

#include "api/core.hpp"

namespace pinna {
namespace {

// Collects the spans of speech and the first confidently detected language. Once the language is
// known, it supplies empty results, so that the remaining windows skip the model.
class DetectionListener final : public assembly::Listener {
 public:
  DetectionListener(Detection& found, bool needs_model)
      : found_(found), needs_model_(needs_model) {}

  void take(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& heard,
            const assembly::Coverage& /*coverage*/) override {
    for (const search::Speech& run : excerpt.window.speech) {
      if (run.is_doubtful) continue;
      const auto [start, end] = excerpt.on_recording(run);
      found_.speech.emplace_back(start, end);
    }
    const bool is_sure = !heard.settled_language.empty() || heard.language_probability == 0;
    const std::pair place(excerpt.order, excerpt.begin);
    if (heard.language.empty() || !is_sure || place > earliest_) return;
    earliest_ = place;
    found_.language = heard.language;
    if (heard.language_probability > 0) found_.language_probability = heard.language_probability;
    needs_model_ = false;
  }

  std::optional<assembly::WindowTranscript> recall(windowing::Excerpt& excerpt) const override {
    if (needs_model_) return std::nullopt;
    return assembly::WindowTranscript{.begin = excerpt.begin, .length = excerpt.length()};
  }

 private:
  Detection& found_;
  std::atomic<bool> needs_model_;
  std::pair<std::size_t, std::int64_t> earliest_{SIZE_MAX, 0};
};

// Merges spans across short gaps, such as breaths and the cuts between windows.
std::vector<std::pair<double, double>> joined(std::vector<std::pair<double, double>> runs) {
  constexpr double kPause = 0.3;
  std::ranges::sort(runs);
  std::vector<std::pair<double, double>> spans;
  for (const auto& run : runs) {
    if (spans.empty() || run.first - spans.back().second > kPause) spans.push_back(run);
    spans.back().second = std::max(spans.back().second, run.second);
  }
  return spans;
}

}  // namespace

Detection Transcriber::detect(Audio audio, TranscribeOptions options) {
  return with_errors([&] {
    if (!options.vad || options.split_channels || !options.speakers.empty())
      fail(ErrorCode::invalid_argument,
           "detect needs vad, and takes no split_channels or speakers");
    api::Core& core = api::Access::core(*this);
    Detection found;
    engine::Request request{audio::opener(std::move(audio), inference::audio_choice(options)),
                            core.plan(options)};
    const bool needs_model =
        request.options.language.empty() &&
        core.backend->model().capabilities().language_choice != inference::LanguageChoice::none;
    request.listeners.push_back(std::make_unique<DetectionListener>(found, needs_model));
    Transcript heard = core.submit(std::move(request)).get();
    if (!needs_model && !found.speech.empty()) found.language = heard.language;
    found.duration = heard.duration;
    found.complete = heard.complete;
    found.gaps = std::move(heard.gaps);
    std::erase_if(found.gaps, [](const Gap& gap) { return gap.reason != Gap::Reason::unreadable; });
    found.speech = joined(std::move(found.speech));
    return found;
  });
}

}  // namespace pinna
