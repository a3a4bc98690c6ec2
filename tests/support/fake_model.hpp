#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <thread>

#include "audio/source.hpp"
#include "inference/model.hpp"

namespace pinna::test {

/// A number is a sample just above a quarter, which is a level that nothing changes.
inline constexpr float kNumberStep = 0x1p-20F;

/// Audio in which second `i` says the number `words[i]`, and ends in a pause.
inline Samples numbered(const std::vector<int>& words) {
  Samples audio;
  for (const int word : words) {
    audio.values.insert(audio.values.end(), audio::kSampleRate, 0);
    for (int i = 0; i < audio::kSampleRate / 2; i += 2) {
      audio.values[audio.values.size() - audio::kSampleRate + i] =
          word == 0 ? 0 : 0.25F + (kNumberStep * static_cast<float>(word));
    }
  }
  return audio;
}

/// A segment for each number in `numbered` audio.
inline std::vector<search::TimedTokens> numbers_in(std::span<const float> samples) {
  std::vector<search::TimedTokens> segments;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] == 0 || (i >= 2 && samples[i - 2] != 0)) continue;
    const double start = audio::seconds(static_cast<std::int64_t>(i));
    const auto number = static_cast<int>((samples[i] - 0.25F) / kNumberStep);
    segments.push_back({start, start + 0.5, {{number, -1, {start, start + 0.5}}}});
  }
  return segments;
}

inline std::vector<int> count_from(int first, int count) {
  std::vector<int> words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

/// `numbered` audio as a WAV file of floats.
inline std::string numbered_wav(const std::vector<int>& words) {
  const std::vector<float> samples = numbered(words).values;
  const auto bytes = static_cast<std::uint32_t>(samples.size() * sizeof(float));
  const std::array<std::uint32_t, 11> header{0x46464952, 36 + bytes, 0x45564157, 0x20746D66,
                                             16,         0x00010003, 16000,      64000,
                                             0x00200004, 0x61746164, bytes};
  return std::string(reinterpret_cast<const char*>(header.data()), sizeof header) +
         std::string(reinterpret_cast<const char*>(samples.data()), bytes);
}

/// A window that starts with this word leaves its language in doubt.
inline constexpr int kMumble = 999;

/// And one that starts with this is surely in another language than those before.
inline constexpr int kForeign = 995;

/// Hears `numbered` audio, in windows of 4 s.
class FakeModel final : public inference::Model {
 public:
  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return own_capabilities;
  }
  [[nodiscard]] hub::Shape output_shape(std::int64_t /*samples*/) const override { return {1, 1}; }
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return ' ' + std::to_string(token);
  }

  inference::Capabilities own_capabilities{.name = "the fake",
                                           .windows = {1600, std::size_t{4} * audio::kSampleRate},
                                           .options = {"language_per_window", "prompt"},
                                           .encoded_padding = 1,
                                           .decodes_with_samples = true,
                                           .search = {.max_beam = 16, .default_beam = 5},
                                           .live = {.step = 1.15, .context = 15},
                                           .language_choice = inference::LanguageChoice::search};
};

/// What a test sets on a runner and sees of it.
struct Script {
  /// Sees the words of each row in flight after an admission, and may throw or block.
  std::function<void(const std::vector<std::vector<int>>&)> on_admit = [](const auto&) {};
  bool stops_after_one_word = false;
  bool is_accelerated = false;
  std::atomic<bool> is_stuck = false;  ///< Steps bring no row any further.
  std::atomic<std::size_t> largest_batch = 0;
  std::atomic<int> windows_done = 0;
  std::atomic<int> detections = 0;
  std::atomic<int> releases = 0;
  std::atomic<int> stage_changes = 0;
  std::atomic<std::size_t> rows_at_unload = 0;
  std::function<void()> on_voices = [] {};  ///< Runs at each wait for a speaker model.
  /// Such waits while there are rows: with a step queued behind the model, and with none.
  std::atomic<int> covered_waits = 0;
  std::atomic<int> draining_waits = 0;
};

/// A row takes as many steps as its first word says, modulo 4, so rows finish out of order.
class FakeRunner final : public inference::Runner {
 public:
  explicit FakeRunner(Script& script) : script_(script) {}

  [[nodiscard]] std::optional<Device> place_of(Part /*part*/) const override { return Device(); }
  void load(Part /*part*/) override {}
  void unload(Part /*part*/) override { script_.rows_at_unload += rows_.size(); }
  void move(Part /*part*/, const Device& /*device*/) override {}
  std::size_t prepare(std::size_t wanted, const inference::Workload& workload) override {
    if (std::exchange(stage_, workload.stage) != workload.stage) ++script_.stage_changes;
    return std::max<std::size_t>(wanted / workload.beam_size, 1);
  }
  [[nodiscard]] std::string memory_needs() const override { return "it needs more"; }
  [[nodiscard]] inference::Admission admission() const override {
    return {1000, script_.is_accelerated};
  }

  std::vector<inference::Encoding> encode(
      std::span<const inference::Window* const> windows) override {
    return std::vector(
        windows.size(),
        inference::Encoding{.frames = 1, .width = 1, .bytes = std::vector<std::byte>(4)});
  }

  // Two models run in turn, and one speaker says each window's first second.
  inference::PendingVoices find_voices(std::span<const inference::Window* const> windows) override {
    has_stepped_ = false;
    return [this, count = windows.size(), models = 2]() mutable {
      if (!rows_.empty()) ++(has_stepped_ ? script_.covered_waits : script_.draining_waits);
      has_stepped_ = false;
      script_.on_voices();
      const speakers::Voices voices{{{{0, 1}}, 1, {1}}};
      return --models > 0 ? std::nullopt : std::optional(std::vector(count, voices));
    };
  }

  void admit(std::span<const inference::Window* const> windows) override {
    for (const auto* window : windows) rows_.push_back(listen(*window));
    std::vector<std::vector<int>> words;
    for (const Row& row : rows_) {
      words.emplace_back();
      for (const auto& segment : row.result.segments) words.back().push_back(segment.tokens[0].id);
    }
    script_.on_admit(words);
    script_.largest_batch = std::max(script_.largest_batch.load(), rows_.size());
  }

  inference::StepReport step() override {
    inference::StepReport report;
    has_stepped_ = true;
    if (script_.is_stuck) {
      std::this_thread::yield();
      return report;
    }
    for (Row& row : rows_) {
      if (row.steps++ == 0 && row.window->options.detect_language) {
        ++script_.detections;
        if (row.first_word != kMumble) {
          report.languages.emplace_back(row.window, row.result.language);
        }
      }
      if (row.steps > row.first_word % 4) report.finished.emplace_back(row.window, row.result);
    }
    for (const auto& [window, result] : report.finished) drop(window);
    script_.windows_done += static_cast<int>(report.finished.size());
    return report;
  }

  void drop(const inference::Window* window) override {
    std::erase_if(rows_, [&](const Row& row) { return row.window == window; });
  }

  void release() override {
    rows_.clear();
    ++script_.releases;
  }

 private:
  struct Row {
    const inference::Window* window;
    search::WindowResult result = {};
    int first_word = 0;
    int steps = 0;
  };

  [[nodiscard]] Row listen(const inference::Window& window) const {
    Row row{&window, {numbers_in(window.samples)}};
    if (script_.stops_after_one_word) {
      row.result.segments.resize(1);
      row.result.resume_at = row.result.segments.front().start + 0.6;
    }
    row.first_word = row.result.segments.at(0).tokens[0].id;
    row.result.language = "l" + std::to_string(row.first_word);
    if (row.first_word == kMumble) row.result.language_probability = 0.25;
    if (window.options.following != search::Following::none) {
      row.result.language = row.first_word == kForeign ? "foreign" : window.options.language;
      row.result.is_deferred =
          row.first_word == kMumble && window.options.following == search::Following::or_defers;
    }
    return row;
  }

  Script& script_;
  inference::Stage stage_ = inference::Stage::both;
  std::vector<Row> rows_;
  bool has_stepped_ = false;
};

}  // namespace pinna::test
