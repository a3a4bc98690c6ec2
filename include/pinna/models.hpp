#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

struct ListedModel {
  std::string name;  ///< On Hugging Face.
  std::vector<std::string> short_names = {};
  std::uintmax_t cached_bytes = 0;
};

/// Those that have short names, and all others in Hugging Face's cache, which other programs share.
PINNA_API std::vector<ListedModel> list_models();

/// Deletes every revision of a model from that cache. Throws `bad_model` if it is not there, and
/// `io`.
PINNA_API void remove_model(const std::string& model);

}  // namespace pinna
