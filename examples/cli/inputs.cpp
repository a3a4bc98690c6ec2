#include "inputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <pinna/stages.hpp>
#include <string_view>

namespace cli {
namespace {

namespace fs = std::filesystem;

bool looks_like_media(const fs::path& path) {
  constexpr std::string_view kExtensions =
      ".3gp.aac.ac3.aif.aifc.aiff.amr.ape.au.avi.caf.dss.eac3.flac.flv.gsm.m2ts.m4a.m4b.m4v.mka.mkv"
      ".mov.mp2.mp3.mp4.mpeg.mpg.mpga.mts.mxf.oga.ogg.ogv.opus.sph.spx.ts.w64.wav.weba.webm.wma."
      "wmv.wv.";
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return !extension.empty() && kExtensions.find(extension + '.') != std::string_view::npos;
}

struct Kind {
  bool (*matches)(const fs::path&);
  const char* name;
};

// Hidden entries are left out, and links to folders are not followed, since they may form a ring.
void walk(const fs::path& folder, const fs::path& below, Kind kind, std::vector<Input>& inputs) {
  std::vector<fs::directory_entry> entries;
  try {
    entries.assign(fs::directory_iterator(folder), {});
  } catch (const fs::filesystem_error& error) {
    inputs.push_back({folder, below,
                      pinna::Error(pinna::ErrorCode::io, "cannot read " + folder.string() + ": " +
                                                             error.code().message())});
  }
  std::ranges::sort(entries);
  for (const auto& entry : entries) {
    const fs::path name = entry.path().filename();
    if (name.string().starts_with('.')) continue;
    if (std::error_code unknown; !entry.is_directory(unknown)) {
      if (kind.matches(name)) inputs.push_back({entry.path(), below / name.stem()});
    } else if (!entry.is_symlink(unknown)) {
      walk(entry.path(), below / name, kind, inputs);
    }
  }
}

std::vector<Input> find_all(const std::vector<std::string>& names, Kind kind) {
  std::vector<Input> inputs;
  for (const std::string& name : names) {
    const std::size_t known = inputs.size();
    if (std::error_code unknown; name == "-" || !fs::is_directory(name, unknown)) {
      inputs.push_back({name, name == "-" ? "stdin" : fs::path(name).stem()});
    } else {
      walk(name, {}, kind, inputs);
    }
    if (inputs.size() == known) {
      inputs.push_back(
          {name,
           {},
           pinna::Error(pinna::ErrorCode::io, name + " holds no " + kind.name + " files")});
    }
  }
  return inputs;
}

}  // namespace

pinna::Audio Input::audio() const {
  return name == "-" ? pinna::Audio(pinna::FileDescriptor{STDIN_FILENO}) : name;
}

std::vector<Input> find_inputs(const std::vector<std::string>& names) {
  return find_all(names, {looks_like_media, "audio or video"});
}

std::vector<Input> find_encoded(const std::vector<std::string>& names, std::string& model) {
  auto inputs = find_all(
      names,
      {[](const fs::path& name) { return name.extension() == kEncodedExtension; }, "encoded"});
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
