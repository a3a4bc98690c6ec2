// What users call models, and what to tell them of those that Pinna cannot load.

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace pinna::hub {

/// A model on the hub.
struct Address {
  /// From "owner/model" or a short name such as "turbo", with any "@REVISION". Throws `bad_model`.
  explicit Address(const std::string& given);

  std::string model;
  std::string revision = "main";  ///< A branch, a tag or a commit.
};

/// Whether `Address` takes it.
bool is_address(const std::string& given);

/// Whether a model, as the user gave it, means a folder and not a name. A folder with no part of a
/// model, such as one of transcripts, does not hide the model that it is named after.
bool means_folder(const std::string& given);

struct ShortName {
  std::string_view name;
  std::string_view model;
};

std::span<const ShortName> short_names();
std::vector<std::string> cached_models(const std::filesystem::path& cache);

/// "; did you mean NAME?", among the usual models and those in the cache, or nothing.
std::string suggest_model(const std::string& given, const std::filesystem::path& cache);

/// Throws `bad_model`, and names the checkpoint to use instead.
[[noreturn]] void refuse_foreign(const std::string& name, std::string_view format);

/// Does that if the file or folder, known as `name`, is a model in another runtime's format.
void check_not_foreign(const std::filesystem::path& path, const std::string& name);

}  // namespace pinna::hub
