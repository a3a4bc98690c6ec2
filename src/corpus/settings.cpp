#include "corpus/settings.hpp"

#include <numeric>

#include "base/strings.hpp"
#include "hub/checkpoint.hpp"
#include "options/json.hpp"
#include "text/unicode.hpp"

namespace pinna::corpus {
namespace {

Settings named(const std::string& name, std::string_view content) {
  return {{"name", text::valid_utf8(name)}, {"fingerprint", hub::fingerprint(content)}};
}

Settings word_list(std::vector<std::string> words) {
  if (words.empty()) return nullptr;
  std::ranges::sort(words);
  std::string all;
  for (const std::string& word : words) (all += word) += '\n';
  return named(concat("a list of ", words.size()), all);
}

template <class Options>
void add_options(Settings& settings, std::span<const Option<Options>> table,
                 const Options& options) {
  for (const Option<Options>& option : table) {
    if (option.affects == Affects::execution) continue;
    OptionValue value = option.get(options);
    if (auto* text = std::get_if<std::string>(&value)) *text = text::valid_utf8(*text);
    auto* words = std::get_if<std::vector<std::string>>(&value);
    settings[std::string(option.name)] =
        words != nullptr ? word_list(std::move(*words)) : options::to_json(value);
  }
}

Settings option_settings(const ModelOptions& model, const TranscribeOptions& transcription) {
  Settings settings;
  add_options(settings, model_option_table(), model);
  add_options(settings, transcribe_option_table(), transcription);
  if (model.lm.empty()) settings["lm"] = nullptr;
  return settings;
}

Settings compared_value(const Settings& value) {
  return value.contains("fingerprint") ? value["fingerprint"] : value;
}

std::string shown(const Settings& value) {
  if (value.is_null()) return "none";
  const Settings& name = value.contains("name") ? value["name"] : value;
  return value.is_object() && name.is_string() ? name.get<std::string>() : name.dump();
}

// Compares by cosine: an embedding varies slightly with the precision, which a resume may change.
bool is_same_voice(const Settings& before, const Settings& now) {
  constexpr float kSameSample = 0.97F;
  const auto a = before.get<std::vector<float>>();
  const auto b = now.get<std::vector<float>>();
  return a.size() == b.size() &&
         std::inner_product(a.begin(), a.end(), b.begin(), 0.0F) > kSameSample;
}

// Returns the names of the speakers that are in both settings but have different embeddings.
std::vector<std::string> other_voices(const Settings& before, const Settings& now) {
  std::vector<std::string> names;
  for (const auto& [name, voices] : now.items()) {
    if (before.contains(name) &&
        !std::ranges::is_permutation(before[name], voices, is_same_voice)) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

Settings settings_of(const api::Core& core, const TranscribeOptions& options,
                     const BatchOptions& job) {
  const api::Backend& backend = *core.backend;
  const ModelOptions model = backend.options();
  Settings settings = option_settings(model, inference::in_effect(options, core.plan(options)));
  backend.fetch(Part::encoder);
  settings["model"] = named(model.model, Settings(backend.fingerprints()).dump());
  settings["model_tuning"] = backend.tuning().empty() ? Settings() : Settings(backend.tuning());
  if (!model.lm.empty())
    settings["lm"] = named(model.lm, backend.identifying_bytes(Part::language_model));
  if (!model.aligner.empty())
    settings["aligner"] = named(model.aligner, backend.identifying_bytes(Part::aligner));
  if (!model.speaker_model.empty())
    settings["speaker_model"] =
        named(model.speaker_model, backend.identifying_bytes(Part::speaker_model));
  if (!model.segmentation_model.empty())
    settings["segmentation_model"] =
        named(model.segmentation_model, backend.identifying_bytes(Part::segmentation_model));
  std::vector<std::string> names(options.known_speakers.size());
  std::ranges::transform(options.known_speakers, names.begin(), &Speaker::name);
  settings["known_speakers"] = word_list(std::move(names));
  for (const auto& [name, voice] : options.known_speakers)
    settings["voices"][name].push_back(voice);
  settings["shard"] = concat(job.shard.index, '/', job.shard.count);
  settings["use_start_end"] =
      job.reading.use_start_end ? Settings(*job.reading.use_start_end) : Settings();
  return settings;
}

std::string settings_mark(const Settings& settings) {
  const Settings usual = option_settings({}, {});
  nlohmann::json chosen = nlohmann::json::object();  // Sorted by name.
  for (const auto& [name, value] : settings.items()) {
    const bool decides_text = name != "shard" && name != "use_start_end" && name != "voices";
    if (decides_text && value != usual.value(name, Settings()))
      chosen[name] = compared_value(value);
  }
  return hub::fingerprint(chosen.dump());
}

std::string differences(const Settings& before, const Settings& now) {
  Settings usual = option_settings({}, {});
  usual["use_start_end"] = false;
  Settings names = before;
  names.update(now);
  std::vector<std::string> found;
  for (const auto& entry : names.items()) {
    const std::string& name = entry.key();
    const Settings was = before.value(name, usual.value(name, Settings()));
    const Settings is = now.value(name, usual.value(name, Settings()));
    if (name == "voices") {
      for (const std::string& speaker : other_voices(was, is)) {
        found.push_back("the sample of " + speaker + " is another");
      }
      continue;
    }
    const bool is_unknown =
        name == "model_tuning" && !(before.contains(name) && now.contains(name));
    if (is_unknown || compared_value(was) == compared_value(is)) continue;
    found.push_back(concat(name, " was ", shown(was), " and is ", shown(is),
                           shown(was) == shown(is) ? " with another content" : ""));
  }
  return join(found, "; ");
}

}  // namespace pinna::corpus
