#include "inputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <pinna/stages.hpp>
#include <string_view>

namespace cli {
namespace {

namespace fs = std::filesystem;

std::vector<Input> find_all(const std::vector<std::string>& names,
                            const std::vector<std::string>& extensions, const char* kind) {
  std::vector<Input> inputs;
  for (const std::string& name : names) {
    if (std::error_code unknown; name == "-" || !fs::is_directory(name, unknown)) {
      inputs.push_back({name, name == "-" ? "stdin" : fs::path(name).stem()});
      continue;
    }
    const std::size_t known = inputs.size();
    for (pinna::ManifestReader folder(name, extensions); const auto row = folder.next();) {
      inputs.push_back(
          {row->file, row->path.lexically_relative(name).replace_extension(), row->fault});
    }
    if (inputs.size() == known) {
      inputs.push_back(
          {name, {}, pinna::Error(pinna::ErrorCode::io, name + " holds no " + kind + " files")});
    }
  }
  return inputs;
}

}  // namespace

pinna::Audio Input::audio() const {
  return name == "-" ? pinna::Audio(pinna::FileDescriptor{STDIN_FILENO}) : name;
}

std::vector<Input> find_inputs(const std::vector<std::string>& names) {
  return find_all(names, {}, "audio or video");
}

std::vector<Input> find_encoded(const std::vector<std::string>& names, std::string& model) {
  auto inputs = find_all(names, {kEncodedExtension}, "encoded");
  for (Input& input : inputs) {
    if (input.fault) continue;
    try {
      input.encoded = input.name;
      const pinna::EncodedInfo info = pinna::inspect_encoded(input.encoded);
      input.name = info.source;
      if (model.empty()) model = info.model;
    } catch (const pinna::Error& error) {
      input.fault = error;
    }
  }
  return inputs;
}

}  // namespace cli
