#include "cli/inputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <pinna/manifest.hpp>
#include <pinna/stages.hpp>
#include <string_view>

#include "cli/options.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

std::vector<Input> find_all(const std::vector<std::string>& names,
                            const std::vector<std::string>& extensions, const char* kind,
                            std::vector<std::string>& warnings) {
  std::vector<Input> inputs;
  for (const std::string& name : names) {
    if (std::error_code unknown; name == "-" || !fs::is_directory(name, unknown)) {
      inputs.push_back({name, name == "-" ? "stdin" : fs::path(name).stem()});
      continue;
    }
    const std::size_t known = inputs.size();
    pinna::ManifestReader folder(name, extensions);
    while (const auto row = folder.next()) {
      inputs.push_back(
          {row->file, row->path.lexically_relative(name).replace_extension(), row->fault});
    }
    std::ranges::move(folder.warnings(), std::back_inserter(warnings));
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

CLI::Option* add_inputs(CLI::App& app, std::vector<std::string>& names, const char* description) {
  return app.add_option("INPUT", names, description)->required()->configurable(false);
}

std::vector<Input> find_inputs(const std::vector<std::string>& names, Console& console) {
  if (std::ranges::count(names, "-") > 1) refuse("standard input (-) can be read only once");
  std::vector<std::string> warnings;
  auto inputs = find_all(names, pinna::media_extensions(), "audio or video", warnings);
  for (const std::string& warning : warnings) console.warn(warning);
  return inputs;
}

std::vector<Input> find_encoded(const std::vector<std::string>& names, std::string& model) {
  std::vector<std::string> other_files;  // Transcripts often lie beside these.
  auto inputs = find_all(names, {kEncodedExtension}, "encoded", other_files);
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
