#include "runner/staged_runner.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "base/error.hpp"
#include "device/graph.hpp"
#include "device/scoped.hpp"
#include "device/threads.hpp"
#include "runner/budget.hpp"
#include "runner/family.hpp"
#include "runner/language_model.hpp"
#include "runner/rescorer.hpp"

namespace pinna::runner {
namespace {

at::ScalarType scalar_type(Precision precision) {
  if (precision == Precision::f16) return at::kHalf;
  return precision == Precision::bf16 ? at::kBFloat16 : at::kFloat;
}

struct LoadedParts {
  std::unique_ptr<Encoder> encoder;
  std::unique_ptr<Decoder> decoder;
  std::unique_ptr<TextScorer> scorer;

  [[nodiscard]] bool has(Part part) const {
    return std::array{encoder != nullptr, decoder != nullptr, scorer != nullptr}.at(
        static_cast<std::size_t>(part));
  }

  void take(Part part, LoadedParts other) {
    if (part == Part::encoder) encoder = std::move(other.encoder);
    if (part == Part::decoder) decoder = std::move(other.decoder);
    if (part == Part::language_model) scorer = std::move(other.scorer);
  }
};

// Each part is made, used and destroyed within a scope on its own device.
class StagedRunner final : public engine::Runner {
 public:
  StagedRunner(const Family& family, const RunnerOptions& options,
               const LanguageModel* language_model)
      : family_(family),
        language_model_(language_model),
        options_(options),
        budget_(options.memory_limit, family.window_limits().longest * sizeof(float)),
        rescorer_(family) {}

  StagedRunner(const StagedRunner&) = delete;
  StagedRunner& operator=(const StagedRunner&) = delete;

  ~StagedRunner() override {
    for (const Part part : kParts) unload(part);
  }

  [[nodiscard]] std::optional<Device> place_of(Part part) const override {
    return parts_.has(part) ? std::optional(device_of(part)) : std::nullopt;
  }

  void load(Part part) override {
    if (!parts_.has(part)) move(part, device_of(part));
  }

  void unload(Part part) override {
    if (!parts_.has(part)) return;
    if (cpu_) cpu_->release_scratch();
    device::tidy_up(device_of(part), [&] { parts_.take(part, {}); });
  }

  // The old copy goes last, so that a failure changes nothing.
  void move(Part part, const Device& device) override {
    if (!exists(part) || place_of(part) == device) return;
    if (part == Part::decoder && options_.graphs && !device::can_capture(device)) {
      fail(ErrorCode::invalid_argument, "graphs cannot be captured on ", device.name());
    }
    budget_.check_weights(demand(part, device));
    if (uses_kernels(device) && !cpu_) cpu_.emplace(kernels::chosen_isa(), options_.threads);
    device::set_aten_threads(1);
    LoadedParts fresh;
    try {
      within(device, [&](const nn::Context& context) {
        if (part == Part::encoder) fresh.encoder = family_.load_encoder(context);
        if (part == Part::decoder) {
          fresh.decoder = family_.load_decoder(context, {options_.threads, options_.graphs});
        }
        if (part == Part::language_model) fresh.scorer = language_model_->load(context);
      });
    } catch (...) {
      device::tidy_up(device);
      throw;
    }
    unload(part);
    parts_.take(part, std::move(fresh));
    options_.device_of(part) = device;
    device::tidy_up(device);
  }

  std::size_t prepare(std::size_t wanted, const engine::Workload& workload) override {
    workload_ = workload;
    for (const Part part : kParts) {
      if (options_.staged && !is_needed(part)) unload(part);
    }
    bool kernels = false;
    for (const Part part : kParts) {
      if (!is_needed(part)) continue;
      load(part);
      kernels = kernels || uses_kernels(device_of(part));
    }
    // Beside the kernels ATen does only small steps, and its spinning threads would slow them.
    device::set_aten_threads(kernels ? 1 : options_.threads);
    return budget_.windows_that_fit(demands(), admission_size() == 1, wanted);
  }

  [[nodiscard]] std::string memory_needs() const override {
    const bool shared = workload_.stage == engine::Stage::both && language_model_ != nullptr &&
                        device_of(Part::language_model) == device_of(Part::encoder);
    return budget_.describe(demands()) + (shared ? "; a staged run needs less" : "");
  }

  // One window keeps the kernels busy, and needs no padding.
  [[nodiscard]] std::size_t admission_size() const override {
    const Part first = is_needed(Part::encoder) ? Part::encoder : Part::decoder;
    return uses_kernels(device_of(first)) ? 1 : std::numeric_limits<std::size_t>::max();
  }

  std::vector<engine::Encoding> encode(Windows windows) override {
    std::vector<engine::Encoding> encodings;
    within(device_of(Part::encoder), [&](const nn::Context& context) {
      encodings = download(context, parts_.encoder->encode(context, windows));
    });
    return encodings;
  }

  void admit(Windows windows) override {
    const bool encodes = is_needed(Part::encoder);
    const bool apart = encodes && device_of(Part::encoder) != device_of(Part::decoder);
    Encoded encoded;
    if (encodes) {
      within(device_of(Part::encoder), [&](const nn::Context& context) {
        Encoded output = parts_.encoder->encode(context, windows);
        if (apart) output.states = context.scope().download(output.states);
        encoded = std::move(output);
      });
    }
    within(device_of(Part::decoder), [&](const nn::Context& context) {
      Encoded input = encodes ? std::move(encoded) : upload(context, windows);
      if (apart) input.states = context.scope().upload(input.states.to(context.dtype()));
      parts_.decoder->admit(context, windows, input);
    });
  }

  engine::StepReport step() override {
    engine::StepReport report;
    within(device_of(Part::decoder),
           [&](const auto& context) { report = parts_.decoder->step(context); });
    const Device& device = device_of(Part::language_model);
    const auto score = [&](Rescorer::Lists lists) {
      std::vector<double> logprobs;
      within(device, [&](const auto& context) { logprobs = parts_.scorer->score(context, lists); });
      return logprobs;
    };
    rescorer_.choose(report, score, parts_.scorer && uses_kernels(device));
    return report;
  }

  void drop(const engine::Window* window) override {
    within(device_of(Part::decoder),
           [&](const auto& /*context*/) { parts_.decoder->drop(window); });
  }

  void release() override {
    if (cpu_) cpu_->release_scratch();
    std::vector<Device> tidied;
    for (const Part part : {Part::decoder, Part::encoder, Part::language_model}) {
      if (!parts_.has(part) || std::ranges::count(tidied, device_of(part)) > 0) continue;
      device::tidy_up(tidied.emplace_back(device_of(part)), [&] {
        if (part == Part::decoder) parts_.decoder->clear();
      });
    }
  }

 private:
  [[nodiscard]] const Device& device_of(Part part) const { return options_.device_of(part); }

  [[nodiscard]] bool exists(Part part) const {
    return part != Part::language_model || language_model_ != nullptr;
  }

  [[nodiscard]] bool is_needed(Part part) const {
    return exists(part) && workload_.stage != (part == Part::encoder ? engine::Stage::decode
                                                                     : engine::Stage::encode);
  }

  [[nodiscard]] bool uses_kernels(const Device& device) const {
    return resolve_precision(options_.precision, device) == Precision::int8;
  }

  [[nodiscard]] Demand demand(Part part, const Device& device) const {
    return {device, resolve_precision(options_.precision, device),
            part == Part::language_model ? language_model_->footprint() : family_.footprint(part),
            workload_.beam_size};
  }

  [[nodiscard]] std::vector<Demand> demands() const {
    std::vector<Demand> all;
    for (const Part part : kParts) {
      if (is_needed(part)) all.push_back(demand(part, device_of(part)));
    }
    return all;
  }

  void within(const Device& device, const std::function<void(const nn::Context&)>& work) {
    device::within(device, Stream::own, [&](const DeviceScope& scope) {
      work({scope, scalar_type(resolve_precision(options_.precision, device)),
            uses_kernels(device) && cpu_ ? &*cpu_ : nullptr});
    });
  }

  const Family& family_;
  const LanguageModel* language_model_;
  RunnerOptions options_;
  Budget budget_;
  Rescorer rescorer_;
  engine::Workload workload_;
  std::optional<kernels::Cpu> cpu_;
  LoadedParts parts_;
};

}  // namespace

Precision resolve_precision(Precision precision, const Device& device) {
  if (precision == Precision::int8 && !device.is_cpu()) {
    fail(ErrorCode::invalid_argument, "the precision int8 runs only on the CPU, not on ",
         device.name());
  }
  if (precision != Precision::automatic) return precision;
  if (device.is_cpu()) return Precision::int8;
  return device.type() == "cuda" ? Precision::f16 : Precision::f32;
}

std::unique_ptr<engine::Runner> make_runner(const Family& family, const RunnerOptions& options,
                                            const LanguageModel* language_model) {
  return std::make_unique<StagedRunner>(family, options, language_model);
}

}  // namespace pinna::runner
