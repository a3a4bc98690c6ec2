#pragma once

#include <latch>
#include <string>
#include <vector>

#include "pinna/transcriber.hpp"

namespace pinna::test {

/// The text of each clip. None is read until all are submitted, so that batches do not depend on
/// how threads are scheduled. The search is plain, since the models and clips may be random.
inline std::vector<std::string> transcribe_together(Transcriber& transcriber,
                                                    const std::vector<Samples>& clips,
                                                    TranscribeOptions options = {
                                                        .timestamps = false}) {
  std::latch submitted(1);
  options.vad = options.safeguards = false;
  options.on_progress = [&](const Progress&) { submitted.wait(); };
  std::vector<Job> jobs;
  jobs.reserve(clips.size());
  for (const Samples& clip : clips) jobs.push_back(transcriber.submit(clip, options));
  submitted.count_down();
  std::vector<std::string> texts(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) texts[i] = jobs[i].get().text;
  return texts;
}

}  // namespace pinna::test
