#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"
#include "pinna/option_table.hpp"

namespace pinna {

struct ListedModel {
  std::string name;  ///< The Hugging Face name.
  std::vector<std::string> short_names = {};
  std::uintmax_t cached_bytes = 0;
};

/// Lists the models that have short names, and every other model in the Hugging Face cache, which
/// other programs share.
PINNA_API std::vector<ListedModel> list_models();

/// Returns the Hugging Face name that a short name such as "turbo" stands for. Any other name is
/// returned as it is. It reads no file.
PINNA_API std::string full_model_name(std::string_view name);

/// Deletes every revision of a model from the Hugging Face cache. Throws `bad_model` if it is not
/// cached, or `io`.
PINNA_API void remove_model(const std::string& model);

/// Whether a model takes an option that is only for some models. Downloads the model if it is not
/// cached, but loads no weights.
PINNA_API bool model_takes(const std::string& model, const OptionInfo& option);

/// An estimate of a model's memory, for a program that holds several `Transcriber`s.
class PINNA_API MemoryNeeds {
 public:
  /// Pass `Transcriber::options`, in which the devices are resolved. Downloads and checks the
  /// weights, but does not load them.
  explicit MemoryNeeds(const ModelOptions& options);

  /// Whether these models could now work side by side, within the first one's `memory_limit` and
  /// the devices' free memory. Only the `unloaded` ones need room for their weights.
  [[nodiscard]] static bool fit(std::span<const MemoryNeeds> loaded,
                                std::span<const MemoryNeeds> unloaded);

 private:
  struct Estimate;
  std::shared_ptr<const Estimate> estimate_;
};

}  // namespace pinna
