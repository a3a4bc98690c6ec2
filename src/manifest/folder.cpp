#include <algorithm>
#include <map>

#include "audio/headerless.hpp"
#include "manifest/key.hpp"
#include "manifest/kinds.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace manifest {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMediaExtensions =
    ".3gp,.aac,.ac3,.aif,.aifc,.aiff,.amr,.ape,.au,.avi,.caf,.dss,.eac3,.flac,.flv,.m2ts,.m4a,"
    ".m4b,.m4v,.mka,.mkv,.mov,.mp2,.mp3,.mp4,.mpeg,.mpg,.mpga,.mts,.mxf,.oga,.ogg,.ogv,.opus,.sph,"
    ".spx,.ts,.w64,.wav,.weba,.webm,.wma,.wmv,.wv";

// Walks a folder recursively, in name order. Hidden entries are skipped, and symbolic links to
// folders are not followed, since they may form a cycle.
class FolderWalk {
 public:
  FolderWalk(fs::path root, std::vector<std::string> extensions, std::vector<std::string>& warnings)
      : root_(std::move(root)), extensions_(std::move(extensions)), warnings_(&warnings) {}

  std::optional<ManifestRow> operator()(Detail /*detail*/) {
    while (!waiting_.empty()) {
      const Entry entry = std::move(waiting_.back());
      waiting_.pop_back();
      try {
        if (!entry.is_folder) return row_of(entry);
        open(entry.below);
      } catch (const fs::filesystem_error& error) {
        ManifestRow row = row_of(entry);
        row.fault.emplace(ErrorCode::io,
                          concat("cannot read ", row.file, ": ", error.code().message()));
        return row;
      }
    }
    if (!skipped_.empty()) warnings_->push_back(describe(std::exchange(skipped_, {})));
    return std::nullopt;
  }

 private:
  using Counts = std::map<std::string, std::size_t>;

  struct Entry {
    std::string below;
    bool is_folder;
  };

  void open(const fs::path& below) {
    const auto known = std::ssize(waiting_);
    for (const fs::directory_entry& entry : fs::directory_iterator(root_ / below)) {
      const fs::path name = entry.path().filename();
      if (name.string().starts_with('.')) continue;
      std::error_code unknown;
      const bool is_folder = entry.is_directory(unknown);
      const std::string extension = text::lower_case(name.extension().string());
      if (is_folder && entry.is_symlink(unknown)) {
        ++skipped_["linked folders"];
      } else if (entry.is_other(unknown)) {  // Reading a pipe or device may never end.
        ++skipped_["pipes or devices"];
      } else if (is_folder || std::ranges::count(extensions_, extension) > 0) {
        waiting_.push_back({below / name, is_folder});
      } else {
        ++skipped_[extension.empty() ? "no extension" : extension];
      }
    }
    std::ranges::sort(waiting_.begin() + known, waiting_.end(), std::greater(), &Entry::below);
  }

  [[nodiscard]] std::string describe(const Counts& counts) const {
    constexpr std::size_t kNamed = 8;
    std::size_t total = 0;
    std::vector<std::string> kinds;
    for (const auto& [kind, count] : counts) {
      total += count;
      if (kinds.size() <= kNamed) {
        kinds.push_back(kinds.size() < kNamed ? concat(kind, ": ", count) : "and others");
      }
    }
    return concat("passed over ", counted(total, "file"), " in ", root_.string(), " (", join(kinds),
                  ')');
  }

  // The key excludes the root, because the same folder can be reached by many paths.
  [[nodiscard]] ManifestRow row_of(const Entry& entry) const {
    const fs::path path = entry.below.empty() ? root_ : root_ / entry.below;
    return {.key = key_of({.file = entry.below}), .file = path, .path = path};
  }

  fs::path root_;
  std::vector<std::string> extensions_;
  std::vector<std::string>* warnings_;
  Counts skipped_;
  std::deque<Entry> waiting_{{"", true}};  // A stack, with the next entry at the back.
};

}  // namespace

RowSource folder_rows(const fs::path& folder, std::vector<std::string> extensions,
                      std::vector<std::string>& warnings) {
  return FolderWalk(folder, std::move(extensions), warnings);
}

}  // namespace manifest

std::vector<std::string> media_extensions() {
  std::vector<std::string> extensions = split_list(manifest::kMediaExtensions);
  for (const audio::Headerless& kind : audio::kHeaderless) extensions.emplace_back(kind.extension);
  return extensions;
}

}  // namespace pinna
