// Model names and aliases, and the errors for model formats that Pinna cannot load.

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace pinna::hub {

/// A model on the hub.
struct RepoRef {
  /// Parses "owner/model" or a short name such as "turbo", with an optional "@REVISION". Throws
  /// `bad_model`.
  explicit RepoRef(const std::string& given);

  std::string model;
  std::string revision = "main";  ///< A branch, a tag or a commit.
};

/// Whether `given` is a well-formed hub name, with an optional revision.
bool is_repo_ref(const std::string& given);

/// Whether the user's model argument means a local folder rather than a hub name. A folder with no
/// model files, such as one of transcripts, does not hide the hub model of the same name.
bool means_folder(const std::string& given);

struct ShortName {
  std::string_view name;
  std::string_view model;
};

std::span<const ShortName> short_names();
std::vector<std::string> cached_models(const std::filesystem::path& cache);

/// Returns "; did you mean NAME?" for a similar built-in or cached model name, or else "".
std::string suggest_model(const std::string& given, const std::filesystem::path& cache);

/// Throws `bad_model`, and names the checkpoint to use instead.
[[noreturn]] void refuse_foreign(const std::string& name, std::string_view format);

/// Throws that error if `path` is a model in another runtime's format. `name` is for the message.
void check_not_foreign(const std::filesystem::path& path, const std::string& name);

}  // namespace pinna::hub
