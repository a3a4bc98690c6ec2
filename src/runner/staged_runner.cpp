#include "runner/staged_runner.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "device/graph.hpp"
#include "device/scoped.hpp"
#include "device/threads.hpp"
#include "device/torch_device.hpp"
#include "runner/aligner.hpp"
#include "runner/budget.hpp"
#include "runner/family.hpp"
#include "runner/language_model.hpp"
#include "runner/late_time.hpp"
#include "runner/rescoring.hpp"
#include "runner/voices.hpp"

namespace pinna::runner {
namespace {

// What the runner knows of a part that it may load.
struct PartSource {
  Footprint footprint;
  std::function<const hub::Checkpoint&()> checkpoint;  // Unset if packing is never cached.
  std::function<std::unique_ptr<LoadedPart>(const nn::Context&)> load;
};

using PartSources = inference::PerPart<std::optional<PartSource>>;

PartSources sources_of(const Family& family, const RunnerOptions& options, const SideModels& others,
                       nn::GraphState& graphs) {
  if (options.full_frames) {
    family.capabilities().require(*find_option(model_option_table(), "full_frames"));
  }
  PartSources sources;
  const auto checkpoint = std::bind_front(&Family::checkpoint, &family);
  sources[Part::encoder] = {family.footprint(Part::encoder), checkpoint,
                            [&family, options](const nn::Context& context) {
                              return family.load_encoder(context, {options.full_frames});
                            }};
  sources[Part::decoder] = {
      family.footprint(Part::decoder), checkpoint,
      [&family, options, &graphs](const nn::Context& context) {
        if (options.graphs == Graphs::required) {
          family.capabilities().require(*find_option(model_option_table(), "graphs"));
          if (const Device& device = context.scope().device(); !device::can_capture(device)) {
            fail(ErrorCode::invalid_argument, "graphs cannot be captured on ", device.name());
          }
        }
        return family.load_decoder(context, {options.threads, graphs});
      }};
  if (const LanguageModel* lm = others.language_model) {
    sources[Part::language_model] = {lm->footprint(),
                                     std::bind_front(&LanguageModel::checkpoint, lm),
                                     std::bind_front(&LanguageModel::load, lm)};
  }
  if (const Aligner* aligner = others.aligner) {
    const Family& own = aligner->family();
    sources[Part::aligner] = {
        aligner->footprint(), std::bind_front(&Family::checkpoint, &own),
        [&own](const nn::Context& context) { return own.load_encoder(context, {}); }};
  }
  for (const auto& [part, model] :
       {std::pair(Part::speaker_model, others.speaker_model),
        std::pair(Part::segmentation_model, others.segmentation_model)}) {
    if (model == nullptr) continue;
    Footprint least = model->footprint;
    least.accelerated.work = model->work_for_row * std::int64_t{kSpeakerRowStep};
    sources[part] = {least, {}, [model](const nn::Context& context) {
                       return model->load({context.in_f32(), *model->checkpoint()});
                     }};
  }
  return sources;
}

Budget budget_of(const Family& family, const RunnerOptions& options) {
  return {options.memory_limit, family.capabilities().windows.longest * sizeof(float)};
}

// Each part is made, used and destroyed within a scope on its own device.
class StagedRunner final : public inference::Runner {
 public:
  StagedRunner(const Family& family, const RunnerOptions& options, const SideModels& others)
      : graphs_{.is_on = options.graphs != Graphs::never},
        sources_(sources_of(family, options, others, graphs_)),
        others_(others),
        options_(options),
        family_(family),
        budget_(budget_of(family, options)),
        cpu_(kernels::chosen_isa(), options.threads),
        rescoring_([&family](std::int32_t token) { return family.spelling(token); }) {}

  StagedRunner(const StagedRunner&) = delete;
  StagedRunner& operator=(const StagedRunner&) = delete;

  ~StagedRunner() override {
    for (const Part part : kAllParts) unload(part);
    for (const auto& [name, unit, seconds, work] : cpu_.tally().rows()) {
      if (work > 0) log(LogLevel::debug, "kernels: ", name, ": ", seconds, " s, ", work, ' ', unit);
    }
  }

  [[nodiscard]] std::optional<Device> place_of(Part part) const override {
    return parts_[part] ? std::optional(device_of(part)) : std::nullopt;
  }

  void load(Part part) override {
    if (exists(part) && !parts_[part]) move(part, device_of(part));
  }

  void unload(Part part) override {
    if (!parts_[part]) return;
    cpu_.release_scratch();
    device::release_memory(device_of(part), [&] { parts_[part].reset(); });
  }

  // The old copy is unloaded last, so that a failure changes nothing.
  void move(Part part, const Device& device) override {
    if (place_of(part) == device) return;
    device::require_support(device, options_.precision);
    budget_.check_weights(demand(part, device));
    device::set_aten_threads(1);
    std::unique_ptr<LoadedPart> fresh;
    try {
      within(device, [&](const nn::Context& context) { fresh = load_in(context, part); });
    } catch (...) {
      device::release_memory(device);
      throw;
    }
    unload(part);
    parts_[part] = std::move(fresh);
    options_.devices[part] = device;
    device::release_memory(device);
  }

  std::size_t prepare(std::size_t wanted, const inference::Workload& workload) override {
    if (std::exchange(is_prepared_, true)) clear_parts();  // Avoids counting caches twice.
    workload_ = workload;
    is_retry_ = std::exchange(ran_out_of_memory_, false);
    for (const Part part : kAllParts) {
      if (options_.staged && !is_needed(part)) unload(part);
    }
    bool kernels = false;
    for (const Part part : kAllParts) {
      if (!is_needed(part)) continue;
      load(part);
      kernels = kernels || uses_kernels(device_of(part));
    }
    // If the kernels are used, ATen has little to do, and its spinning threads would slow them.
    device::set_aten_threads(kernels ? 1 : options_.threads);
    const inference::Admission admitted = admission();
    set_batch_size(budget_.windows_that_fit(demands(),
                                            admitted.joined_samples > 0 ? 1 : admitted.max_windows,
                                            std::min(wanted, options_.batch_size)));
    return batch_size_;
  }

  void set_batch_size(std::size_t size) override {
    batch_size_ = size;
    graphs_.lacks_memory = is_retry_ && size == 1;
  }

  [[nodiscard]] std::string memory_needs() const override {
    const bool shared = workload_.stage == inference::Stage::both && exists(Part::language_model) &&
                        device_of(Part::language_model) == device_of(Part::encoder);
    return budget_.describe(demands()) + (shared ? "; a staged run needs less" : "");
  }

  // One full window keeps the kernels busy, so short ones are joined only up to its length.
  [[nodiscard]] inference::Admission admission() const override {
    const bool encodes = is_needed(Part::encoder);
    if (!uses_kernels(device_of(encodes ? Part::encoder : Part::decoder))) {
      const bool decodes = workload_.stage != inference::Stage::encode;
      return {family_.largest_encoder_batch(), decodes && !device_of(Part::decoder).is_cpu()};
    }
    if (!encodes || !family_.joins_windows()) return {};
    return {.max_windows = SIZE_MAX, .joined_samples = family_.capabilities().windows.longest};
  }

  std::vector<inference::Encoding> encode(Windows windows) override {
    std::vector<inference::Encoding> encodings;
    within(device_of(Part::encoder), [&](const nn::Context& context) {
      encodings = download(context, encoder().encode(context, windows));
    });
    return encodings;
  }

  inference::PendingVoices find_voices(Windows windows) override {
    const auto start_embedding =
        [this, own = std::vector(windows.begin(), windows.end())](VoicePlans plans) {
          inference::PendingVoices pending;
          with_network(Part::speaker_model, *others_.speaker_model,
                       [&](const auto& context, const auto& model, const auto& network) {
                         pending = embed(context, model, network, own, std::move(plans));
                       });
          return pending;
        };
    if (others_.segmentation_model == nullptr) {
      VoicePlans plans;
      for (const inference::Window* window : windows)
        plans.push_back(speakers::plan_speech(window->speech));
      return start_embedding(std::move(plans));
    }
    std::function<VoicePlans()> plans;
    with_network(Part::segmentation_model, *others_.segmentation_model,
                 [&](const auto& context, const auto& model, const auto& network) {
                   plans = segment(context, model, network, windows);
                 });
    return [plans, start_embedding, embedding = inference::PendingVoices()]() mutable {
      if (embedding) return embedding();
      embedding = start_embedding(plans());
      return std::optional<std::vector<speakers::Voices>>();
    };
  }

  void admit(Windows windows) override {
    const bool encodes = is_needed(Part::encoder);
    const bool apart = encodes && device_of(Part::encoder) != device_of(Part::decoder);
    Encoded encoded;
    if (encodes) {
      within(device_of(Part::encoder), [&](const nn::Context& context) {
        Encoded output;
        const auto encode = [&] { output = encoder().encode(context, windows); };
        if (apart) {
          encode();
          output.states = context.to_host(output.states);
        } else {
          late_encoding_.measure(context.scope(), encode);
        }
        encoded = std::move(output);
      });
    }
    within(device_of(Part::decoder), [&](const nn::Context& context) {
      Encoded input = encodes ? std::move(encoded) : upload(context, windows);
      if (apart) {
        const auto type = c10::promoteTypes(input.states.scalar_type(), context.dtype());
        input.states = context.scope().upload(input.states).to(type);
      }
      decoder().set_batch_size(batch_size_);
      decoder().admit(context, windows, input);
      decoding_.insert(windows.begin(), windows.end());
    });
  }

  inference::StepReport step() override {
    inference::StepReport report;
    if (!decoding_.empty()) {
      within(device_of(Part::decoder), [&](const auto& context) {
        report = decoder().step(context);
        report.late_encoding_seconds = late_encoding_.take();
      });
    }
    for (const auto& [window, result] : report.finished) decoding_.erase(window);
    const Device& device = device_of(Part::language_model);
    const auto score = [&](search::Rescorer::Lists lists) {
      search::Rescorer::PendingScores pending;
      within(device, [&](const auto& context) { pending = scorer().score(context, lists); });
      return pending;
    };
    report.finished = rescoring_.step(
        std::move(report.finished), score,
        {.may_wait = exists(Part::language_model) && !device.is_cpu() && !decoding_.empty(),
         .windows = batch_size_ / 4,
         .lists_apart = uses_kernels(device)});
    if (others_.aligner != nullptr) time_words(report.finished);
    return report;
  }

  void drop(const inference::Window* window) override {
    decoding_.erase(window);
    rescoring_.drop(window);
    within(device_of(Part::decoder), [&](const auto& /*context*/) { decoder().drop(window); });
  }

  void release() override {
    is_prepared_ = false;
    cpu_.release_scratch();
    clear_parts();
  }

  [[nodiscard]] std::optional<std::string> device_fault() const override {
    for (const Part part : kAllParts) {
      if ((!is_needed(part) && !parts_[part]) || device_of(part).is_cpu()) continue;
      if (const auto error = device::probe(device_of(part))) return error->what();
    }
    return std::nullopt;
  }

 private:
  std::unique_ptr<LoadedPart> load_in(const nn::Context& context, Part part) {
    constexpr std::int64_t kWorthCaching = 1 << 22;  // Smaller parts are quick to pack.
    const PartSource& source = source_of(part);
    const Precision precision = resolve_precision(options_.precision, context.scope().device());
    std::optional<packing::CachedPart> cache;
    if (options_.weight_cache && context.cpu() != nullptr && source.checkpoint &&
        source.footprint.weights >= kWorthCaching) {
      cache.emplace(cpu_, *options_.weight_cache,
                    concat(inference::info(part).name, ' ', to_string(precision),
                           source.checkpoint().adapter_scales()),
                    source.checkpoint().files());
    }
    const auto bits = precision == Precision::int4 ? kernels::Bits::four : kernels::Bits::eight;
    auto loaded = source.load(context.packing_with({&cpu_, bits, cache ? &*cache : nullptr}));
    if (cache) cache->save();
    return loaded;
  }

  void time_words(Rescoring::Finished& finished) {
    for (auto& each : finished) {
      within(device_of(Part::aligner), [&](const nn::Context& context) {
        others_.aligner->time_words(context, static_cast<Encoder&>(*parts_[Part::aligner]),
                                    *each.first, std::bind_front(&Family::spelling, &family_),
                                    each.second);
      });
    }
  }

  // `work` gets the model with as large a batch as the memory now allows.
  void with_network(Part part, SpeakerModel model,
                    const std::function<void(const nn::Context&, const SpeakerModel&,
                                             const SpeakerNetwork&)>& work) {
    if (!parts_[part]) {
      const device::OneAtenThread restored;  // Restores ATen's thread count, which loading changes.
      move(part, device_of(part));
    }
    if (!device_of(part).is_cpu()) {
      Demand steps = demand(part, device_of(part));
      std::swap(steps.footprint.accelerated.work, steps.footprint.accelerated.work_per_window);
      const std::size_t most = model.rows_for_accelerator / kSpeakerRowStep;
      model.rows_for_accelerator = kSpeakerRowStep * budget_.windows_that_fit({steps}, most, most);
    }
    within(device_of(part), [&](const nn::Context& context) {
      work(context, model, static_cast<SpeakerNetwork&>(*parts_[part]));
    });
  }

  void clear_parts() {
    late_encoding_.clear();
    decoding_.clear();
    rescoring_.clear();
    std::vector<Device> tidied;
    for (const Part part : kAllParts) {
      if (!parts_[part] || std::ranges::count(tidied, device_of(part)) > 0) continue;
      device::release_memory(tidied.emplace_back(device_of(part)), [&] {
        for (const Part other : kAllParts) {
          if (place_of(other) == device_of(part)) parts_[other]->clear();
        }
      });
    }
  }

  [[nodiscard]] Encoder& encoder() const { return static_cast<Encoder&>(*parts_[Part::encoder]); }
  [[nodiscard]] Decoder& decoder() const { return static_cast<Decoder&>(*parts_[Part::decoder]); }
  [[nodiscard]] TextScorer& scorer() const {
    return static_cast<TextScorer&>(*parts_[Part::language_model]);
  }

  [[nodiscard]] const Device& device_of(Part part) const { return options_.devices[part]; }
  [[nodiscard]] bool exists(Part part) const { return sources_[part].has_value(); }
  [[nodiscard]] bool is_needed(Part part) const {
    return exists(part) && inference::info(part).works_in(workload_.stage);
  }

  [[nodiscard]] const PartSource& source_of(Part part) const {
    const auto& source = sources_[part];
    if (!source) fail(ErrorCode::invalid_argument, "there is no ", inference::info(part).name);
    return *source;
  }

  [[nodiscard]] bool uses_kernels(const Device& device) const {
    return is_quantized(resolve_precision(options_.precision, device));
  }

  [[nodiscard]] Demand demand(Part part, const Device& device) const {
    const bool is_f32 =
        inference::info(part).stage == inference::Stage::speakers && !uses_kernels(device);
    return {device, is_f32 ? Precision::f32 : resolve_precision(options_.precision, device),
            source_of(part).footprint, workload_.beam_size};
  }

  [[nodiscard]] std::vector<Demand> demands() const {
    std::vector<Demand> all;
    for (const Part part : kAllParts) {
      const bool works_beside =
          parts_[part] && inference::info(part).stage == inference::Stage::speakers;
      if (is_needed(part) || works_beside) all.push_back(demand(part, device_of(part)));
    }
    return all;
  }

  void within(const Device& device, const std::function<void(const nn::Context&)>& work) {
    try {
      device::within(device, Stream::own, [&](const DeviceScope& scope) {
        work({scope, scalar_type(resolve_precision(options_.precision, device)),
              uses_kernels(device) ? &cpu_ : nullptr, &cpu_});
      });
    } catch (const Error& error) {
      ran_out_of_memory_ = ran_out_of_memory_ || error.code() == ErrorCode::out_of_memory;
      throw;
    }
  }

  nn::GraphState graphs_;
  PartSources sources_;
  SideModels others_;
  RunnerOptions options_;
  const Family& family_;
  Budget budget_;
  kernels::Cpu cpu_;
  Rescoring rescoring_;
  std::set<const inference::Window*> decoding_;
  inference::Workload workload_;
  bool is_prepared_ = false;
  bool ran_out_of_memory_ = false;  // Since the last `prepare`.
  bool is_retry_ = false;           // Memory ran out just before the last `prepare`.
  std::size_t batch_size_ = 1;
  LateTime late_encoding_;
  inference::PerPart<std::unique_ptr<LoadedPart>> parts_;
};

}  // namespace

Precision resolve_precision(Precision precision, const Device& device) {
  if (is_quantized(precision) && !device.is_cpu()) {
    fail(ErrorCode::invalid_argument, "the precision ", to_string(precision),
         " runs only on the CPU, not on ", device.name());
  }
  if (precision != Precision::automatic) return precision;
  if (device.is_cpu()) return Precision::int8;
  return device.type() == "cuda" ? Precision::f16 : Precision::f32;
}

at::ScalarType scalar_type(Precision precision) {
  if (precision == Precision::f16) return at::kHalf;
  return precision == Precision::bf16 ? at::kBFloat16 : at::kFloat;
}

std::size_t automatic_batch(const Family& family, const RunnerOptions& options,
                            const SideModels& others) {
  if (const auto own = family.host_batch_size(); own && options.devices[Part::decoder].is_cpu())
    return *own;
  const inference::SearchTraits& search = family.capabilities().search;
  const std::size_t beam_size = std::max(search.checkpoint_beam, search.adaptive_beam);
  std::vector<Demand> parts;
  const auto add = [&](Part part, const Footprint& footprint) {
    const Device& device = options.devices[part];
    parts.push_back({device, resolve_precision(options.precision, device), footprint, beam_size});
  };
  for (const Part part : {Part::encoder, Part::decoder}) add(part, family.footprint(part));
  if (others.language_model != nullptr)
    add(Part::language_model, others.language_model->footprint());
  if (others.aligner != nullptr) add(Part::aligner, others.aligner->footprint());
  return budget_of(family, options).automatic_batch(parts, family.largest_encoder_batch());
}

std::unique_ptr<inference::Runner> make_runner(const Family& family, const RunnerOptions& options,
                                               const SideModels& others) {
  return std::make_unique<StagedRunner>(family, options, others);
}

}  // namespace pinna::runner
