#include "hub/resolve.hpp"

#include "base/error.hpp"
#include "hub/cache.hpp"
#include "hub/checkpoint.hpp"

namespace pinna::hub {

std::filesystem::path resolve(const std::string& model, const Settings& settings,
                              const Observer& observer) {
  if (std::filesystem::is_directory(model)) return model;
  if (std::filesystem::exists(model)) {
    fail(ErrorCode::bad_model, model, " is a file; a model is the folder that holds config.json");
  }
  if (!is_model_name(model)) {
    fail(ErrorCode::bad_model, '"', model,
         "\" is neither a folder nor a Hugging Face name such as openai/whisper-small");
  }
  const auto cached = CacheEntry(settings.cache, model).described_snapshot();
  if (cached && (has_weights(*cached) || !observer.wants_weights(*cached))) return *cached;
  if (settings.offline) {
    fail(ErrorCode::download_failed, model, " is not a folder and not complete in ",
         settings.cache.string(), ", and HF_HUB_OFFLINE forbids downloading it");
  }
  return download(model, settings, observer);
}

}  // namespace pinna::hub
