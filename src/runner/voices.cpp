#include "runner/voices.hpp"

#include <numeric>

#include "speakers/groups.hpp"

namespace pinna::runner {
namespace {

struct Row {
  std::size_t window;
  std::function<void(std::span<float>)> fill;
  std::vector<float> output = {};
};

// On the CPU a group never spans windows, so rounding depends on neither the batch nor the threads.
void run_rows(const nn::Context& context, const SpeakerModel& model, const SpeakerNetwork& network,
              std::int64_t length, std::span<Row> rows) {
  constexpr std::size_t kShapeStep = 16;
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
  // All the groups are queued on the device before the host waits for any.
  std::vector<std::unique_ptr<PendingDownload>> downloads(groups.size());
  context.in_f32().run_independently(groups.size(), [&](std::size_t task, const nn::Context& own) {
    const std::span<Row> group = groups[task];
    const std::size_t count =
        is_accelerated ? kernels::round_up(group.size(), kShapeStep) : group.size();
    const at::Tensor samples = own.upload_rows(static_cast<std::int64_t>(count), length,
                                               [&](std::size_t i, std::span<float> values) {
                                                 if (i < group.size()) group[i].fill(values);
                                               });
    downloads[task] =
        std::make_unique<PendingDownload>(own.scope().start_download(network(own, samples)));
  });
  for (std::size_t task = groups.size(); task-- > 0;) {  // In reverse, to block only once.
    const at::Tensor outputs = downloads[task]->get().flatten(1);
    for (std::int64_t i = 0; Row& row : groups[task]) {
      const std::span output(outputs[i++].const_data_ptr<float>(), outputs.size(1));
      search::check_finite(std::reduce(output.begin(), output.end(), 0.0));
      row.output.assign(output.begin(), output.end());
    }
  }
}

speakers::Activity likeliest(std::span<const float> scores) {
  constexpr std::array<std::uint8_t, 7> kSpeakersOfClass{0, 1, 2, 4, 3, 5, 6};
  speakers::Activity frames;
  for (; !scores.empty(); scores = scores.subspan(kSpeakersOfClass.size())) {
    const auto frame = scores.first(kSpeakersOfClass.size());
    frames.push_back(kSpeakersOfClass.at(std::ranges::max_element(frame) - frame.begin()));
  }
  return frames;
}

}  // namespace

VoicePlans segment(const nn::Context& context, const SpeakerModel& model,
                   const SpeakerNetwork& network, Windows windows) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const std::span samples(windows[i]->samples);
    for (const std::int64_t start : speakers::chunk_starts(std::ssize(samples))) {
      rows.push_back({i, [rest = samples.subspan(start)](std::span<float> out) {
                        std::ranges::copy(rest.first(std::min(rest.size(), out.size())),
                                          out.begin());
                      }});
    }
  }
  run_rows(context, model, network, speakers::kChunkSamples, rows);
  std::vector<std::vector<speakers::Activity>> chunks(windows.size());
  for (const Row& row : rows) chunks[row.window].push_back(likeliest(row.output));
  VoicePlans voice_plans(windows.size());
  for (std::size_t i = 0; i < windows.size(); ++i) {
    voice_plans[i] = speakers::plan_chunks(std::ssize(windows[i]->samples), chunks[i]);
  }
  return voice_plans;
}

std::vector<speakers::Voices> embed(const nn::Context& context, const SpeakerModel& model,
                                    const SpeakerNetwork& network, Windows windows,
                                    VoicePlans voice_plans) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    for (const speakers::VoicePlan& voice_plan : voice_plans[i]) {
      for (const speakers::Clip& clip : voice_plan.clips) {
        rows.push_back({i, std::bind_front(speakers::fill_clip, std::span(windows[i]->samples),
                                           std::cref(clip))});
      }
    }
  }
  run_rows(context, model, network, speakers::kClipSamples, rows);
  std::vector<speakers::Voices> voices(windows.size());
  auto row = rows.begin();
  for (std::size_t i = 0; i < windows.size(); ++i) {
    for (auto& [voice, clips] : voice_plans[i]) {
      std::vector<float>& sum = voice.embedding;
      sum.resize(model.traits.width);
      for (const auto end = row + std::ssize(clips); row != end; ++row) {
        speakers::normalize(row->output);
        std::ranges::transform(sum, row->output, sum.begin(), std::plus());
      }
      speakers::normalize(sum);
      voices[i].push_back(std::move(voice));
    }
  }
  return voices;
}

}  // namespace pinna::runner
