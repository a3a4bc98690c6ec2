#include "pinna/batch.hpp"

#include <fcntl.h>

#include "api/transcribe_options.hpp"
#include "api/transcriber_state.hpp"
#include "corpus/job.hpp"

namespace pinna {
namespace {

corpus::Settings language_model_identity(const std::string& lm) {
  constexpr std::uint64_t kSampleBytes = 1 << 20;
  if (lm.empty()) return nullptr;
  if (!api::is_ngram_file(lm))
    return corpus::named(lm, hub::Checkpoint(pull(lm)).fingerprint(false));
  const File file(lm, O_RDONLY | O_NONBLOCK);
  const std::uint64_t size = file.size();
  const std::uint64_t middle = size > kSampleBytes ? size / 2 : 0;
  return corpus::named(lm,
                       concat(size, file.bytes_at(middle, std::min(size - middle, kSampleBytes))));
}

std::string precisions_of(const std::vector<runner::RunnerOptions>& replicas) {
  std::set<std::string_view> names;
  for (const auto& replica : replicas) {
    for (const Device& device : replica.devices) {
      names.insert(to_string(runner::resolve_precision(replica.precision, device)));
    }
  }
  return join(names, "+");
}

}  // namespace

BatchJob::BatchJob(BatchOptions options) {
  try {
    job_ = std::make_unique<corpus::Job>(std::move(options));
  } catch (...) {
    throw current_error();
  }
}

BatchJob::~BatchJob() = default;

BatchProgress BatchJob::run(Transcriber& transcriber, const TranscribeOptions& options) {
  Transcriber::State& state = *transcriber.state_;
  api::check(options);
  state.models.fetch_weights();
  corpus::Engine engine{state.models, state.scheduler};
  const std::string fingerprints = corpus::Settings(state.labels.identity()).dump();
  engine.identity["model"] = corpus::named(state.options.model, fingerprints);
  engine.identity["lm"] = language_model_identity(state.options.lm);
  {
    const std::scoped_lock lock(state.replicas_mutex);
    engine.precision = precisions_of(state.replicas);
  }
  return job_->run(engine, options);
}

void BatchJob::stop() noexcept {
  job_->stop();
}

}  // namespace pinna
