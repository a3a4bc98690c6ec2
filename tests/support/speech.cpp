#include "support/speech.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <semaphore>

#include "base/file.hpp"

namespace pinna::test {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::vector<std::string> words(1);
  for (const unsigned char c : text + ' ') {
    if (std::isalnum(c) != 0) {
      words.back() += static_cast<char>(std::tolower(c));
    } else if (c != '\'' && !words.back().empty()) {
      words.emplace_back();
    }
  }
  words.pop_back();
  return words;
}

}  // namespace

Decoded read_all(const audio::Opener& open) {
  std::counting_semaphore<> woken(0);
  const auto source = open({.wake = [&] { woken.release(); }});
  audio::Tracks tracks(1);
  for (audio::Flow flow{}; (flow = source->read(tracks)) != audio::Flow::ended;) {
    if (flow == audio::Flow::starved) woken.acquire();
  }
  return {tracks.at(0), source->report().warnings, source->report().gaps};
}

Decoded decode(Audio audio, int channel) {
  return read_all(audio::opener(std::move(audio), {channel}));
}

std::string sample_text(int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += read_file(PINNA_SOURCE_DIR "/examples/sample.txt");
  return text;
}

Samples sample_audio(int times) {
  const auto once = decode(kSample).samples;
  Samples audio;
  for (int i = 0; i < times; ++i) audio.values.insert(audio.values.end(), once.begin(), once.end());
  return audio;
}

Samples conversation(std::string_view speakers) {
  const std::vector<float> own = decode(kSample).samples;
  const std::vector<float> deeper = decode(Samples{own, 12000}).samples;
  Samples all;
  for (const char speaker : speakers) {
    std::ranges::copy(speaker == 'A' ? own : deeper, std::back_inserter(all.values));
    all.values.insert(all.values.end(), 8000, 0);
  }
  return all;
}

std::size_t word_errors(const std::string& truth, const std::string& heard) {
  const auto candidates = words_of(heard);
  std::vector<std::size_t> costs(candidates.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const auto& word : words_of(truth)) {
    const auto before = costs;
    ++costs[0];
    for (std::size_t i = 1; i < costs.size(); ++i) {
      costs[i] = std::min(
          {before[i] + 1, costs[i - 1] + 1, before[i - 1] + (word == candidates[i - 1] ? 0 : 1)});
    }
  }
  return costs.back();
}

}  // namespace pinna::test
