#include "cli/output_names.hpp"

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

namespace cli {
namespace {

namespace fs = std::filesystem;

// Different results of one recording, such as a corpus job's rows, get "talk", "talk-2" and so on.
void number_namesakes(const std::vector<Input>& inputs, std::vector<fs::path>& names) {
  std::set<fs::path> taken(names.begin(), names.end());
  std::map<fs::path, int> counts;
  std::map<std::tuple<fs::path, fs::path, std::size_t>, fs::path> given;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const fs::path source = fs::absolute("." / inputs[i].encoded).lexically_normal();
    const auto [entry, is_new] = given.try_emplace({names[i], source, inputs[i].result}, names[i]);
    if (int& count = counts[names[i]]; is_new && ++count > 1) {
      while (!taken.insert(entry->second = names[i].string() + '-' + std::to_string(count)).second)
        ++count;
    }
    names[i] = entry->second;
  }
}

}  // namespace

std::vector<fs::path> output_names(const std::vector<Input>& inputs) {
  std::vector<fs::path> paths;
  std::vector<fs::path> names;
  for (const Input& input : inputs) {
    paths.push_back(input.name == "-"
                        ? input.stem
                        : fs::absolute("." / fs::path(input.name)).lexically_normal());
    names.push_back(input.stem);
  }
  for (int depth = 1;; ++depth) {
    std::map<fs::path, std::set<fs::path>> claims;
    for (std::size_t i = 0; i < names.size(); ++i) claims[names[i]].insert(paths[i]);
    bool changed = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const fs::path whole = paths[i].relative_path();
      if (claims[names[i]].size() == 1 || names[i] == whole) continue;
      const std::vector<fs::path> parts(whole.begin(), whole.end());
      names[i].clear();
      for (auto part = parts.end() - std::min<std::ptrdiff_t>(depth, std::ssize(parts));
           part != parts.end(); ++part) {
        names[i] /= *part;
      }
      changed = true;
    }
    if (!changed) break;
  }
  number_namesakes(inputs, names);
  return names;
}

std::vector<std::string> distinct_labels(std::vector<Input> inputs) {
  for (Input& input : inputs) input.stem = input.stem.filename();
  std::vector<std::string> labels;
  for (const std::filesystem::path& name : output_names(inputs)) {
    std::string label = name.string() + ".audio";
    std::ranges::replace(label, '/', '_');
    labels.push_back(std::move(label));
  }
  return labels;
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) {
    throw pinna::Error(pinna::ErrorCode::io,
                       "cannot create " + folder.string() + ": " + error.message());
  }
}

void make_writable_folder(const std::filesystem::path& folder) {
  make_folder(folder);
  std::string trial = folder / ".pinna-XXXXXX";
  const int descriptor = ::mkstemp(trial.data());
  if (descriptor < 0) {
    throw pinna::Error(pinna::ErrorCode::io, "cannot write in " + folder.string() + ": " +
                                                 std::generic_category().message(errno));
  }
  ::unlink(trial.c_str());
  ::close(descriptor);
}

}  // namespace cli
