// The `Backend` that gives a `Transcriber` real checkpoints and devices.

#include <fcntl.h>

#include <mutex>

#include "api/core.hpp"
#include "base/log.hpp"
#include "base/memo.hpp"
#include "device/errors.hpp"
#include "device/memory.hpp"
#include "hub/names.hpp"
#include "loader/families.hpp"
#include "loader/no_speech_model.hpp"
#include "loader/placement.hpp"
#include "search/arpa.hpp"

namespace pinna {
namespace loader {
namespace {

class CheckpointBackend final : public api::Backend {
 public:
  // The options are checked before any download, so that a wrong one is refused at once.
  explicit CheckpointBackend(const ModelOptions& options)
      : options_(options),
        replicas_(plan_replicas(options)),
        has_fetched_(std::ranges::count(options.preload, Part::encoder) > 0),
        transcribes_(options.model != kNoSpeechModel || hub::means_folder(options.model)),
        speaker_model_(open_speaker_model(options.speaker_model, options.on_download)),
        segmentation_model_(
            open_segmentation_model(options.segmentation_model, options.on_download)) {
    if (is_ngram_file(options.lm))
      ngrams_ = std::make_shared<search::NgramModel>(search::read_arpa(options.lm));
    family_ = transcribes_
                  ? open_model(pull_speech_model(options.model, options.on_download, !has_fetched_))
                  : std::make_unique<NoSpeechModel>();
    if (transcribes_ && (has_fetched_ || !family_->capabilities().gives_emissions)) {
      std::ignore = family_->checkpoint();  // Reports a bad checkpoint now, not on first use.
    }
    if (options.lm.empty() && family_->has_own_language_model()) {
      log(LogLevel::warning, options.model, " comes with a language model, which is not used; ",
          "the option lm takes one in ARPA format");
    }
    if (!options.lm.empty() && !ngrams_)
      neural_ = open_language_model(options.lm, options.on_download);
    aligner_ = open_aligner(options, *family_);
    for (runner::RunnerOptions& replica : replicas_) {
      if (replica.batch_size > 0) continue;
      replica.batch_size = device::with_errors_on(replica.devices[Part::encoder], [&] {
        return runner::automatic_batch(*family_, replica, side_models());
      });
    }
    log_options(in_effect(options, replicas_));
  }

  [[nodiscard]] const inference::Model& model() const override { return *family_; }
  [[nodiscard]] inference::LanguageModels language_models() const override {
    return {ngrams_, neural_ != nullptr};
  }

  [[nodiscard]] speakers::Traits speaker_traits() const override {
    speakers::Traits traits = speaker_model_.traits;
    traits.has_segmentation = segmentation_model_.has_value();
    return traits;
  }

  [[nodiscard]] std::vector<engine::RunnerFactory> runners() const override {
    std::vector<engine::RunnerFactory> all;
    for (const runner::RunnerOptions& replica : replicas()) {
      all.emplace_back([this, replica] {
        auto runner = runner::make_runner(*family_, replica, side_models());
        if (!options_.staged) preload(*runner);
        return runner;
      });
    }
    return all;
  }

  [[nodiscard]] ModelOptions options() const override { return in_effect(options_, replicas()); }
  [[nodiscard]] std::string precisions() const override {
    return join(precisions_of(replicas()), "+");
  }
  [[nodiscard]] DeviceMemory memory(const Device& device) const override {
    return device::with_errors_on(device, [&] { return device::usage(device); });
  }

  [[nodiscard]] hub::Metadata fingerprints() const override {
    const bool has_weights = hub::has_weights(family_->folder().weights());
    return fingerprints_.get(has_weights, [&] {
      return hub::Metadata{
          {"model_config", hub::fingerprint(description())},
          {"model_encoder", has_weights ? family_->checkpoint().fingerprint(true) : ""},
          {"model_rest", has_weights ? family_->checkpoint().fingerprint(false) : ""}};
    });
  }

  [[nodiscard]] std::string tuning() const override {
    return family_->tuning().empty() ? "" : hub::fingerprint(family_->tuning());
  }

  [[nodiscard]] std::string identifying_bytes(Part part) const override {
    constexpr std::uint64_t kSampleBytes = 1 << 20;
    if (part == Part::speaker_model) return speaker_model_.checkpoint()->fingerprint(false);
    if (part == Part::segmentation_model)
      return segmentation_model_ ? segmentation_model_->checkpoint()->fingerprint(false) : "";
    if (part == Part::aligner) return aligner_->family().checkpoint().fingerprint(true);
    if (!ngrams_) return hub::Checkpoint(pull(options_.lm)).fingerprint(false);
    const File file(options_.lm, O_RDONLY | O_NONBLOCK);
    const std::uint64_t size = file.size();
    const std::uint64_t middle = size > kSampleBytes ? size / 2 : 0;
    return concat(size, file.bytes_at(middle, std::min(size - middle, kSampleBytes)));
  }

  void fetch(Part part) const override {
    if (part != Part::encoder) return;
    if (!transcribes_) NoSpeechModel::refuse();
    const std::scoped_lock lock(fetch_mutex_);
    if (!has_fetched_) pull_speech_model(options_.model, options_.on_download, false);
    has_fetched_ = true;
  }

  void move(inference::Runner& runner, Part part, const Device& device) override {
    if (replicas().size() > 1) {
      fail(ErrorCode::invalid_argument, "a part cannot be moved in a model with several replicas");
    }
    runner.move(part, device);
    const std::scoped_lock lock(replicas_mutex_);
    replicas_.front().devices[part] = device;
  }

 private:
  [[nodiscard]] std::vector<runner::RunnerOptions> replicas() const {
    const std::scoped_lock lock(replicas_mutex_);
    return replicas_;
  }

  [[nodiscard]] runner::SideModels side_models() const {
    return {neural_.get(), &speaker_model_, segmentation_model_ ? &*segmentation_model_ : nullptr,
            aligner_.get()};
  }

  void preload(inference::Runner& runner) const {
    try {
      for (const Part part : options_.preload) {
        if (transcribes_ || inference::info(part).stage == inference::Stage::speakers)
          runner.load(part);
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || !runner.place_of(Part::encoder)) throw;
      fail(error.code(), error.what(), "; a staged run holds fewer parts at once");
    }
  }

  // The text to fingerprint: the config, and the alphabet if the model's emissions depend on one.
  [[nodiscard]] std::string description() const {
    std::string text = read_config(family_->folder())
                           .root()
                           .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    if (!family_->capabilities().gives_emissions) return text;
    return text + join(family_->stored_alphabet(), "\n") + '\n';
  }

  ModelOptions options_;
  mutable std::mutex replicas_mutex_;
  std::vector<runner::RunnerOptions> replicas_;
  mutable std::mutex fetch_mutex_;
  mutable bool has_fetched_;
  bool transcribes_;
  runner::SpeakerModel speaker_model_;
  std::optional<runner::SpeakerModel> segmentation_model_;
  std::shared_ptr<const search::NgramModel> ngrams_;
  std::unique_ptr<runner::Family> family_;
  std::unique_ptr<runner::LanguageModel> neural_;
  std::unique_ptr<runner::Aligner> aligner_;
  Memo<bool, hub::Metadata> fingerprints_;  // Keyed by whether the weights are on disk.
};

}  // namespace
}  // namespace loader

Transcriber::Transcriber(const ModelOptions& options)
    : core_(with_errors([&] {
        auto backend = std::make_unique<loader::CheckpointBackend>(options);
        const engine::QueueOptions queue = api::queue_options(backend->options());
        return api::make_core(std::move(backend), queue);
      })) {}

}  // namespace pinna
