#include "runner/staged_runner.hpp"

#include <limits>
#include <optional>

#include "base/error.hpp"
#include "device/graph.hpp"
#include "device/scoped.hpp"
#include "device/threads.hpp"
#include "runner/budget.hpp"
#include "runner/family.hpp"

namespace pinna::runner {
namespace {

at::ScalarType scalar_type(Precision precision) {
  if (precision == Precision::f16) return at::kHalf;
  return precision == Precision::bf16 ? at::kBFloat16 : at::kFloat;
}

// Each part is made, used and destroyed within a scope on its own device.
class StagedRunner final : public engine::Runner {
 public:
  StagedRunner(const Family& family, const RunnerOptions& options)
      : family_(family),
        options_(options),
        budget_(options.memory_limit, family.window_limits().longest * sizeof(float)) {}

  StagedRunner(const StagedRunner&) = delete;
  StagedRunner& operator=(const StagedRunner&) = delete;

  ~StagedRunner() override {
    unload(Part::encoder);
    unload(Part::decoder);
  }

  [[nodiscard]] std::optional<Device> place_of(Part part) const override {
    const bool loaded = part == Part::encoder ? encoder_ != nullptr : decoder_ != nullptr;
    return loaded ? std::optional(device_of(part)) : std::nullopt;
  }

  void load(Part part) override {
    if (!place_of(part)) move(part, device_of(part));
  }

  void unload(Part part) override {
    if (!place_of(part)) return;
    if (cpu_) cpu_->release_scratch();
    device::tidy_up(device_of(part),
                    [&] { part == Part::encoder ? encoder_.reset() : decoder_.reset(); });
  }

  // The old copy goes last, so that a failure changes nothing.
  void move(Part part, const Device& device) override {
    if (place_of(part) == device) return;
    if (part == Part::decoder && options_.graphs && !device::can_capture(device)) {
      fail(ErrorCode::invalid_argument, "graphs cannot be captured on ", device.name());
    }
    budget_.check_weights(demand(part, device));
    if (uses_kernels(device) && !cpu_) cpu_.emplace(kernels::chosen_isa(), options_.threads);
    device::set_aten_threads(1);
    std::unique_ptr<Encoder> encoder;
    std::unique_ptr<Decoder> decoder;
    try {
      within(device, [&](const nn::Context& context) {
        if (part == Part::encoder) encoder = family_.load_encoder(context);
        if (part == Part::decoder)
          decoder = family_.load_decoder(context, {options_.threads, options_.graphs});
      });
    } catch (...) {
      device::tidy_up(device);
      throw;
    }
    unload(part);
    if (encoder) encoder_ = std::move(encoder);
    if (decoder) decoder_ = std::move(decoder);
    (part == Part::encoder ? options_.encoder_device : options_.decoder_device) = device;
    device::tidy_up(device);
  }

  std::size_t prepare(std::size_t wanted, std::size_t beam_size) override {
    beam_size_ = beam_size;
    load(Part::encoder);
    load(Part::decoder);
    // Beside the kernels ATen does only small steps, and its spinning threads would slow them.
    const bool kernels =
        uses_kernels(options_.encoder_device) || uses_kernels(options_.decoder_device);
    device::set_aten_threads(kernels ? 1 : options_.threads);
    return budget_.windows_that_fit(demands(), admission_size() == 1, wanted);
  }

  [[nodiscard]] std::string memory_needs() const override { return budget_.describe(demands()); }

  // One window keeps the kernels busy, and needs no padding.
  [[nodiscard]] std::size_t admission_size() const override {
    return uses_kernels(options_.encoder_device) ? 1 : std::numeric_limits<std::size_t>::max();
  }

  void admit(Windows windows) override {
    const bool apart = options_.encoder_device != options_.decoder_device;
    Encoded encoded;
    within(options_.encoder_device, [&](const nn::Context& context) {
      Encoded output = encoder_->encode(context, windows);
      if (apart) output.states = context.scope().download(output.states);
      encoded = std::move(output);
    });
    within(options_.decoder_device, [&](const nn::Context& context) {
      Encoded input = std::move(encoded);
      if (apart) input.states = context.scope().upload(input.states.to(context.dtype()));
      decoder_->admit(context, windows, input);
    });
  }

  engine::StepReport step() override {
    engine::StepReport report;
    within(options_.decoder_device, [&](const auto& context) { report = decoder_->step(context); });
    return report;
  }

  void drop(const engine::Window* window) override {
    within(options_.decoder_device, [&](const auto& /*context*/) { decoder_->drop(window); });
  }

  void release() override {
    if (cpu_) cpu_->release_scratch();
    if (decoder_) device::tidy_up(options_.decoder_device, [&] { decoder_->clear(); });
    if (encoder_ && place_of(Part::encoder) != place_of(Part::decoder)) {
      device::tidy_up(options_.encoder_device);
    }
  }

 private:
  [[nodiscard]] const Device& device_of(Part part) const {
    return part == Part::encoder ? options_.encoder_device : options_.decoder_device;
  }

  [[nodiscard]] bool uses_kernels(const Device& device) const {
    return resolve_precision(options_.precision, device) == Precision::int8;
  }

  [[nodiscard]] Demand demand(Part part, const Device& device) const {
    return {device, resolve_precision(options_.precision, device), family_.footprint(part),
            beam_size_};
  }

  [[nodiscard]] std::vector<Demand> demands() const {
    return {demand(Part::encoder, options_.encoder_device),
            demand(Part::decoder, options_.decoder_device)};
  }

  void within(const Device& device, const std::function<void(const nn::Context&)>& work) {
    device::within(device, Stream::own, [&](const DeviceScope& scope) {
      work({scope, scalar_type(resolve_precision(options_.precision, device)),
            uses_kernels(device) && cpu_ ? &*cpu_ : nullptr});
    });
  }

  const Family& family_;
  RunnerOptions options_;
  Budget budget_;
  std::size_t beam_size_ = 1;
  std::optional<kernels::Cpu> cpu_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Decoder> decoder_;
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

std::unique_ptr<engine::Runner> make_runner(const Family& family, const RunnerOptions& options) {
  return std::make_unique<StagedRunner>(family, options);
}

}  // namespace pinna::runner
