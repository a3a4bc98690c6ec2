#include "runner/voices.hpp"

#include <numeric>

#include "speakers/groups.hpp"

namespace pinna::runner {
namespace {

struct Row {
  std::size_t window;
  std::function<std::span<float>(std::span<float>)> fill;
};

using Outputs = std::vector<std::vector<float>>;  // One for each row.

// On the CPU a group never spans windows, so rounding depends on neither the batch nor the threads.
std::function<Outputs()> run_rows(const nn::Context& context, const SpeakerModel& model,
                                  const SpeakerNetwork& network, std::int64_t length,
                                  std::span<Row> rows) {
  const bool is_accelerated = context.is_accelerated();
  const std::size_t most = is_accelerated ? model.rows_for_accelerator : model.rows_for_thread;
  std::vector<std::span<Row>> groups;
  for (std::size_t first = 0, end = 1; first < rows.size(); ++end) {
    if (end < rows.size() && end - first < most &&
        (is_accelerated || rows[end].window == rows[first].window))
      continue;
    groups.push_back(rows.subspan(first, end - first));
    first = end;
  }
  std::vector<std::pair<std::shared_ptr<PendingDownload>, std::size_t>> downloads(groups.size());
  context.in_f32().run_independently(groups.size(), [&](std::size_t task, const nn::Context& own) {
    const std::span<Row> group = groups[task];
    const std::size_t count =
        is_accelerated ? kernels::round_up(group.size(), kSpeakerRowStep) : group.size();
    const at::Tensor samples = own.upload_rows(
        static_cast<std::int64_t>(count), length, [&](std::size_t i, std::span<float> values) {
          return i < group.size() ? group[i].fill(values) : values.first(0);
        });
    downloads[task] = {
        std::make_shared<PendingDownload>(own.scope().start_download(network(own, samples))),
        group.size()};
  });
  return [downloads = std::move(downloads)] {
    if (!downloads.empty()) std::ignore = downloads.back().first->get();  // To block only once.
    Outputs all;
    for (const auto& [download, count] : downloads) {
      const at::Tensor outputs = download->get().flatten(1);
      for (std::size_t i = 0; i < count; ++i) {
        const float* row = outputs.const_data_ptr<float>() + (i * outputs.size(1));
        const auto& output = all.emplace_back(row, row + outputs.size(1));
        search::check_finite(std::reduce(output.begin(), output.end(), 0.0));
      }
    }
    return all;
  };
}

}  // namespace

std::function<VoicePlans()> segment(const nn::Context& context, const SpeakerModel& model,
                                    const SpeakerNetwork& network, Windows windows) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const std::span samples(windows[i]->samples);
    for (const std::int64_t start : speakers::chunk_starts(std::ssize(samples))) {
      rows.push_back({i, std::bind_front(nn::copy_to_start, samples.subspan(start))});
    }
  }
  return [wait = run_rows(context, model, network, speakers::kChunkSamples, rows),
          lengths = lengths_of(windows, std::identity())] {
    const Outputs outputs = wait();
    VoicePlans voice_plans;
    for (auto output = outputs.begin(); const std::int64_t length : lengths) {
      const std::span scores(output, speakers::chunk_starts(length).size());
      voice_plans.push_back(speakers::plan_chunks(length, speakers::activities(length, scores)));
      output += std::ssize(scores);
    }
    return voice_plans;
  };
}

std::function<std::vector<speakers::Voices>()> embed(const nn::Context& context,
                                                     const SpeakerModel& model,
                                                     const SpeakerNetwork& network, Windows windows,
                                                     VoicePlans voice_plans) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    speakers::measure_sound(windows[i]->samples, voice_plans[i]);
    for (const speakers::VoicePlan& voice_plan : voice_plans[i]) {
      rows.push_back({i, [&voice_plan, window = windows[i]](std::span<float> out) {
                        speakers::fill_clip(window->samples, voice_plan.clip, out);
                        return out;
                      }});
    }
  }
  auto wait = run_rows(context, model, network, speakers::kClipSamples, rows);
  return [wait = std::move(wait), voice_plans = std::move(voice_plans)] {
    Outputs outputs = wait();
    std::vector<speakers::Voices> voices(voice_plans.size());
    auto output = outputs.begin();
    for (std::size_t i = 0; i < voices.size(); ++i) {
      for (const speakers::VoicePlan& voice_plan : voice_plans[i]) {
        speakers::normalize(*output);
        voices[i].emplace_back(voice_plan.voice).embedding = std::move(*output++);
      }
    }
    return voices;
  };
}

}  // namespace pinna::runner
