#include "server/served_models.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "server/http_error.hpp"

namespace server {
namespace {

pinna::TranscribeOptions for_live_streams(const pinna::TranscribeOptions& defaults) {
  pinna::TranscribeOptions live;
  for (const auto& option : pinna::transcribe_option_table()) {
    if (option.applies_to(pinna::Use::live)) option.set(live, option.get(defaults));
  }
  return live;
}

// Clients are not told a folder's path.
std::string public_name(const std::string& model) {
  return std::filesystem::is_directory(model)
             ? std::filesystem::canonical(model).filename().string()
             : model;
}

// Removes a date, as in gpt-4o-mini-transcribe-2025-12-15.
std::string_view without_date(std::string_view name) {
  constexpr std::string_view kDate = "-0000-00-00";
  const std::size_t start = name.size() - std::min(name.size(), kDate.size());
  const auto as_zero = [](char c) { return c >= '0' && c <= '9' ? '0' : c; };
  return std::ranges::equal(name.substr(start), kDate, {}, as_zero) ? name.substr(0, start) : name;
}

std::string hub_name(std::string_view name) try {
  return pinna::full_model_name(std::string(name));
} catch (const pinna::Error&) {  // It may be a folder's.
  return std::string(name);
}

// Why a model refuses each of some options, by the option's name.
using Refusals = std::map<std::string_view, std::string>;

// Adds the options one at a time, and goes over the refused ones again, since one may need another.
Refusals take_defaults(ServedModel& model, const pinna::TranscribeOptions& defaults) {
  const auto refusal_of = [&](const pinna::TranscribeOptions& options) -> std::string {
    try {
      model.transcriber.check(options);
      return "";
    } catch (const pinna::Error& error) {
      return error.what();
    }
  };
  pinna::TranscribeOptions& taken = model.file_defaults;
  if (refusal_of(defaults).empty()) taken = defaults;
  Refusals refusals;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    refusals.clear();
    for (const auto& option : pinna::transcribe_option_table()) {
      if (option.is_default(defaults) || !option.is_default(taken)) continue;
      pinna::TranscribeOptions trial = taken;
      option.set(trial, option.get(defaults));
      if (std::string refusal = refusal_of(trial); !refusal.empty()) {
        refusals[option.name] = std::move(refusal);
      } else {
        taken = std::move(trial);
        has_grown = true;
      }
    }
  }
  return refusals;
}

}  // namespace

ServedModels::ServedModels(std::vector<pinna::Transcriber> transcribers,
                           const pinna::TranscribeOptions& defaults, const Log& log) {
  if (transcribers.size() == 1) transcribers.front().check(defaults);
  std::vector<Refusals> refusals;
  for (pinna::Transcriber& transcriber : transcribers) {
    std::string name = public_name(transcriber.options().model);
    for (const ServedModel& earlier : models_) {
      if (hub_name(earlier.name) != hub_name(name)) continue;
      throw pinna::Error(pinna::ErrorCode::invalid_argument,
                         "two models have the name " + name + ", so no request could choose");
    }
    models_.push_back({models_.size(), std::move(name), std::move(transcriber)});
    ServedModel& model = models_.back();
    refusals.push_back(take_defaults(model, defaults));
    model.live_defaults = for_live_streams(model.file_defaults);
  }
  for (const auto& refusal : refusals.front()) {
    const auto refuses = [&](const Refusals& each) { return each.contains(refusal.first); };
    if (!std::ranges::all_of(refusals, refuses)) continue;
    throw pinna::Error(pinna::ErrorCode::invalid_argument,
                       "no model takes " + std::string(refusal.first) + ": " + refusal.second);
  }
  for (const ServedModel& model : models_) {
    for (const auto& [option, cause] : refusals[model.index])
      log("warning: " + model.name + " runs without " + std::string(option) + ": " + cause);
  }
}

ServedModel* ServedModels::find(std::string_view name) {
  constexpr auto kOpenAiNames = std::to_array<std::string_view>(
      {"whisper-1", "gpt-transcribe", "gpt-4o-transcribe", "gpt-4o-mini-transcribe",
       "gpt-4o-transcribe-diarize", "gpt-live-transcribe", "gpt-realtime-whisper"});
  for (ServedModel& model : models_) {
    if (hub_name(model.name) == hub_name(name)) return &model;
  }
  // A name without its owner counts only if it is one model's.
  const auto is_ownerless_name = [&](const ServedModel& model) {
    const std::string full = hub_name(model.name);
    return name == full.substr(full.find('/') + 1);
  };
  if (std::ranges::count_if(models_, is_ownerless_name) == 1)
    return &*std::ranges::find_if(models_, is_ownerless_name);
  return std::ranges::count(kOpenAiNames, without_date(name)) > 0 ? &first() : nullptr;
}

ServedModel& ServedModels::named(std::string_view name) {
  if (ServedModel* model = find(name)) return *model;
  std::string message = "this server has only the model";
  for (const ServedModel& model : models_) {
    const char* opening = models_.size() > 1 ? "s " : " ";
    (message += model.index == 0 ? opening : ", ") += model.name;
  }
  throw HttpError(404, "model_not_found", message, "model");
}

ServedModel& ServedModels::chosen_by(const Fields& fields) {
  for (const auto& [name, value] : fields) {
    if ((name == "model" || name == "model[]") && !value.empty()) return named(value);
  }
  return first();
}

}  // namespace server
