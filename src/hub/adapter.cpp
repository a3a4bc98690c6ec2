#include "hub/adapter.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/json_file.hpp"

namespace pinna::hub {
namespace {

namespace fs = std::filesystem;

// Keys that are supported, matter only in training, or are implied by the stored tensors. PEFT
// enables each LoRA variant with a key of its own, so any other key must be empty or false.
constexpr auto kKnownKeys = std::to_array<std::string_view>({"alpha_pattern",
                                                             "auto_mapping",
                                                             "base_model_name_or_path",
                                                             "bias",
                                                             "eva_config",
                                                             "exclude_modules",
                                                             "fan_in_fan_out",
                                                             "inference_mode",
                                                             "init_lora_weights",
                                                             "layers_pattern",
                                                             "layers_to_transform",
                                                             "lora_alpha",
                                                             "lora_dropout",
                                                             "megatron_core",
                                                             "modules_to_save",
                                                             "peft_type",
                                                             "peft_version",
                                                             "qalora_group_size",
                                                             "r",
                                                             "rank_pattern",
                                                             "revision",
                                                             "target_modules",
                                                             "task_type",
                                                             "use_dora",
                                                             "use_rslora"});

// A rank or alpha with per-module overrides. The first regex that matches the end of a module's
// name wins.
class ModuleSetting {
 public:
  ModuleSetting(const JsonFile& config, const std::string& key, const std::string& patterns)
      : usual_(config.get(key, 8.0)) {
    constexpr std::size_t kLongestPattern = 1000;
    const JsonFile values = config.section(patterns);
    if (values.root().empty()) return;
    const auto in_order = nlohmann::ordered_json::parse(read_file(config.path()));
    for (const auto& entry : in_order.at(patterns).items()) {
      if (entry.key().size() > kLongestPattern) config.reject(patterns, "has too long a pattern");
      try {
        patterns_.emplace_back(std::regex(concat(R"((.*\.)?()", entry.key(), ')')),
                               values.get<double>(entry.key()));
      } catch (const std::regex_error&) {
        config.reject(patterns, "has a pattern that is not understood: " + entry.key());
      }
    }
  }

  [[nodiscard]] double of(const std::string& module) const {
    for (const auto& [pattern, value] : patterns_) {
      if (std::regex_match(module, pattern)) return value;
    }
    return usual_;
  }

 private:
  double usual_;
  std::vector<std::pair<std::regex, double>> patterns_;
};

// Removes the name components that PEFT adds by wrapping the model and each adapted layer.
Tensors unwrapped(const Tensors& tensors) {
  Tensors plain;
  for (const auto& [given, tensor] : tensors) {
    std::string name = given;
    for (const std::string_view wrapper : {"base_model.model.", "base_layer."}) {
      if (const auto at = name.find(wrapper); at != std::string::npos)
        name.erase(at, wrapper.size());
    }
    plain[name] = tensor;
  }
  return plain;
}

StoredTensor take(Tensors& tensors, const std::string& name, const Shape& shape, const File& file) {
  const auto found = tensors.extract(name);
  if (found.empty()) reject(file, "tensor ", name, " is missing");
  if (found.mapped().type == StoredType::other || found.mapped().shape != shape) {
    reject(file, "tensor ", name, " has the shape [", join(found.mapped().shape), "], but ",
           kAdapterConfig, " and the base model imply floats of the shape [", join(shape), ']');
  }
  return found.mapped();
}

}  // namespace

fs::path adapter_weights(const fs::path& folder) {
  for (const char* name : kAdapterWeights) {
    if (exists(folder / name)) return folder / name;
  }
  return folder / kAdapterWeights.front();
}

void check_adapter(const fs::path& folder) {
  const JsonFile config(folder / kAdapterConfig);
  const std::string advice = "; save the model after PEFT's merge_and_unload, and load that";
  const auto refuse = [&](const std::string& key) {
    config.reject(key, concat("is not supported as ", config.root().at(key).dump(), advice));
  };
  if (config.get<std::string>("peft_type") != "LORA") refuse("peft_type");
  // Other initialisations, such as PiSSA, also change the base model's weights.
  const auto start = config.get<nlohmann::json>("init_lora_weights", true);
  if (!start.is_boolean() && start != "gaussian" && start != "eva" && start != "orthogonal") {
    refuse("init_lora_weights");
  }
  for (const auto& [key, value] : config.root().items()) {
    if (std::ranges::count(kKnownKeys, key) == 0 && !value.empty() && value != false) refuse(key);
  }
}

std::string base_model_of(const fs::path& folder) {
  constexpr const char* kKey = "base_model_name_or_path";
  const JsonFile config(folder / kAdapterConfig);
  const auto name = config.get<std::string>(kKey);
  for (const fs::path& place : {fs::path(name), folder / name}) {
    // The "./" keeps a relative path from being read as a hub name.
    if (!name.empty() && exists(place / "config.json")) return "." / place;
  }
  // A missing folder called "base" must not resolve to the short name of Whisper base.
  if (std::ranges::count(name, '/') != 1 || name.starts_with('/') || name.starts_with('.')) {
    config.reject(kKey, concat("is \"", name, "\", which is neither a model's folder nor a ",
                               "Hugging Face name; set it to where the base model is"));
  }
  return config.has("revision") ? concat(name, '@', config.get<std::string>("revision")) : name;
}

Adapter::Adapter(const fs::path& folder, const Tensors& own, const Tensors& base)
    : replacements(unwrapped(own)) {
  check_adapter(folder);
  const JsonFile config(folder / kAdapterConfig);
  if (own.empty())
    fail(ErrorCode::bad_model, adapter_weights(folder).string(), " holds no tensors");
  const File& file = *own.begin()->second.file;
  const ModuleSetting ranks(config, "r", "rank_pattern");
  const ModuleSetting alphas(config, "lora_alpha", "alpha_pattern");

  for (const auto& [name, weight] : base) {
    if (!name.ends_with(".weight") || weight.shape.size() < 2) continue;
    const std::string module = name.substr(0, name.rfind('.'));
    if (!replacements.contains(module + ".lora_A.weight")) continue;
    const double rank = std::clamp(ranks.of(module), 1.0, 1e9);
    // For a convolution, A has the full kernel size and B has a kernel size of 1.
    Shape a = weight.shape;
    Shape b(a.size(), 1);
    b[0] = a[0];
    a[0] = b[1] = static_cast<std::int64_t>(rank);
    LowRankUpdate& update = updates[name];
    update.a = take(replacements, module + ".lora_A.weight", a, file);
    update.b = take(replacements, module + ".lora_B.weight", b, file);
    update.scale = static_cast<float>(alphas.of(module) /
                                      (config.get("use_rslora", false) ? std::sqrt(rank) : rank));
    if (!config.get("use_dora", false)) continue;
    Shape lengths(a.size(), 1);
    lengths[1] = b[0];
    update.magnitudes = take(replacements, module + ".lora_magnitude_vector",
                             a.size() == 2 ? Shape{b[0]} : lengths, file);
  }

  // A base model that was only pretrained has no head to replace.
  const auto saved = config.get<std::vector<std::string>>("modules_to_save", {});
  for (const auto& [name, tensor] : replacements) {
    if (name.find("lora_embedding") != std::string::npos) {
      reject(file, "tensor ", name, " adapts an embedding, which is not supported; save the ",
             "model after PEFT's merge_and_unload, and load that");
    }
    if (updates.contains(name) && tensor.shape != base.at(name).shape) {
      reject(file, "tensor ", name, " does not have the shape that its update is for");
    }
    if (!base.contains(name) && std::ranges::count(saved, name.substr(0, name.rfind('.'))) == 0) {
      reject(file, "tensor ", name, " does not match any tensor of the base model");
    }
  }
}

}  // namespace pinna::hub
