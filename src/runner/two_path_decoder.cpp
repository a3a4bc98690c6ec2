#include "runner/two_path_decoder.hpp"

namespace pinna::runner {

void TwoPathDecoder::set_batch_size(std::size_t size) {
  for (Path& path : paths_) path.decoder->set_batch_size(size);
}

void TwoPathDecoder::admit(const nn::Context& context, Windows windows, const Encoded& encoded) {
  for (Path& path : paths_) {
    std::vector<const inference::Window*> own;
    std::vector<std::int64_t> indices;
    Encoded part{encoded.states, {}};
    for (std::int64_t i = 0; i < std::ssize(windows); ++i) {
      const bool stays_on_device = context.is_accelerated() && windows[i]->options.is_greedy();
      if (stays_on_device != (&path == &paths_.front())) continue;
      own.push_back(windows[i]);
      indices.push_back(i);
      part.lengths.push_back(encoded.lengths[i]);
    }
    if (own.empty()) continue;
    if (own.size() < windows.size())
      part.states = part.states.index_select(0, context.upload(indices));
    path.windows.insert(own.begin(), own.end());
    path.decoder->admit(context, own, part);
  }
}

inference::StepReport TwoPathDecoder::step(const nn::Context& context) {
  inference::StepReport report;
  for (auto& [decoder, windows] : paths_) {
    if (windows.empty()) continue;
    for (auto& finished : decoder->step(context).finished) {
      windows.erase(finished.first);
      report.finished.push_back(std::move(finished));
    }
  }
  return report;
}

void TwoPathDecoder::drop(const inference::Window* window) {
  for (auto& [decoder, windows] : paths_) {
    if (windows.erase(window) > 0) decoder->drop(window);
  }
}

void TwoPathDecoder::clear() {
  for (auto& [decoder, windows] : paths_) {
    decoder->clear();
    windows.clear();
  }
}

}  // namespace pinna::runner
