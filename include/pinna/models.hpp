#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"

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

}  // namespace pinna
