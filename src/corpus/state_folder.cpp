#include "corpus/state_folder.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "manifest/fields.hpp"
#include "manifest/key.hpp"

namespace pinna {

// These member names are the stored format's JSON keys. A member that an older line lacks keeps its
// default.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Word, start, end, text, probability)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Segment, start, end, text, avg_logprob, words,
                                                channel, language, emotion, event, tags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Alternative, text, score, acoustic, lm, words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NbestList, start, end, channel, alternatives)

namespace corpus {

namespace {

namespace fs = std::filesystem;

constexpr const char* kSettingsFile = "job.json";
constexpr const char* kStampsFile = "stamps";

// Calls `visit` with each stored member of a window, and its key in the stored format.
template <class Window, class Visit>
void for_each_stored(Window& window, const Visit& visit) {
  visit("track", window.track);
  visit("begin", window.begin);
  visit("length", window.length);
  visit("checksum", window.checksum);
  visit("segments", window.segments);
  visit("nbest", window.nbest);
  visit("language", window.language);
  visit("settled_language", window.settled_language);
  visit("language_probability", window.language_probability);
  visit("unheard", window.missed);
  visit("opens_with_common_word", window.opens_with_common_word);
  visit("other_language", window.other_language);
}

nlohmann::json window_json(const SavedWindow& window) {
  nlohmann::json json{{"precision", window.precision}};
  for_each_stored(window.result,
                  [&](const char* key, const auto& member) { json["heard"][key] = member; });
  return json;
}

SavedWindow parse_window(const nlohmann::json& json) {
  SavedWindow window{{}, json.value("precision", "")};
  for_each_stored(window.result, [&](const char* key, auto& member) {
    if (json.at("heard").contains(key)) json["heard"][key].get_to(member);
  });
  return window;
}

fs::path resolved(const fs::path& output) {
  if (exists(output) ? !is_regular_file(output) : !output.has_filename()) {
    fail(ErrorCode::invalid_argument, "the output must be a plain file, which \"", output.string(),
         "\" is not");
  }
  return weakly_canonical(absolute(output));
}

fs::path folder_of(const fs::path& output) {
  return resolved(output) += ".state";
}

fs::path made(fs::path folder) {
  create_directories(folder / "windows");
  return folder;
}

std::optional<Settings> read_job(const fs::path& path) {
  if (!exists(path)) return std::nullopt;
  Settings stored;
  try {
    stored = manifest::parse_object(read_file(path));
  } catch (const Error& error) {
    fail(ErrorCode::io, "cannot use ", path.string(), ": ", error.what());
  }
  if ((stored["version"] != 1 && stored["version"] != StateFolder::kVersion) ||
      !stored["settings"].is_object()) {
    fail(ErrorCode::io, path.string(), " has version ", stored["version"],
         ", but this Pinna reads only the settings of versions 1 and ", StateFolder::kVersion);
  }
  return stored;
}

}  // namespace

StateFolder::StateFolder(const fs::path& output)
    : output_(resolved(output)),
      folder_(folder_of(output)),
      lock_(made(folder_) / "lock", O_RDWR | O_CREAT) {
  if (!lock_.lock(false)) fail(ErrorCode::io, "another job is at work on ", output.string());
}

fs::path StateFolder::fresh_temporary() const {
  fs::remove(folder_ / "temporary");
  return folder_ / "temporary";
}

std::optional<Settings> StateFolder::stored_settings(const fs::path& output) {
  const auto stored = read_job(folder_of(output) / kSettingsFile);
  return stored ? std::optional<Settings>(stored->at("settings")) : std::nullopt;
}

std::string StateFolder::stored_origin(const fs::path& output) {
  Settings stored = read_job(folder_of(output) / kSettingsFile).value_or(Settings::object());
  return stored["origin"].is_string() ? stored["origin"].get<std::string>() : "";
}

void StateFolder::store(const Settings& settings, const std::string& origin) const {
  const Settings stored{{"version", kVersion}, {"settings", settings}, {"origin", origin}};
  replace_file(
      folder_ / kSettingsFile, [&](const File& file) { file.write(stored.dump(2) + '\n'); },
      fresh_temporary());
}

void StateFolder::forget_settings() const {
  fs::remove(folder_ / kSettingsFile);
}

std::vector<Stamp> StateFolder::stamps_of(const fs::path& output) {
  const fs::path path = folder_of(output) / kStampsFile;
  if (!exists(path)) return {};
  const File file(path, O_RDONLY);
  std::vector<Stamp> stamps(file.size() / sizeof(Stamp));
  file.read_at(0, std::as_writable_bytes(std::span(stamps)));
  std::ranges::reverse(stamps);
  std::ranges::stable_sort(stamps, {}, &Stamp::key);
  stamps.erase(std::ranges::unique(stamps, {}, &Stamp::key).begin(), stamps.end());
  return stamps;
}

void StateFolder::add_stamps(std::span<const Stamp> stamps) const {
  if (stamps.empty()) return;
  const File file(folder_ / kStampsFile, O_WRONLY | O_CREAT | O_APPEND);
  if (const auto torn = file.size() % sizeof(Stamp); torn > 0) file.truncate(file.size() - torn);
  file.write({reinterpret_cast<const char*>(stamps.data()), stamps.size_bytes()});
}

void StateFolder::forget_stamps() const {
  fs::remove(folder_ / kStampsFile);
}

fs::path StateFolder::windows_file(std::uint64_t key) const {
  return folder_ / "windows" / (manifest::key_text(key) + ".jsonl");
}

bool StateFolder::has_windows() const {
  return !is_empty(folder_ / "windows");
}

std::vector<SavedWindow> StateFolder::windows(std::uint64_t key) const {
  std::vector<SavedWindow> saved;
  if (!exists(windows_file(key))) return saved;
  std::istringstream lines(read_file(windows_file(key)));
  for (std::string line; std::getline(lines, line);) {
    try {
      const auto json = nlohmann::json::parse(line);
      // Without "segments", the window's speech would be mistaken for silence.
      if (json.at("heard").contains("segments")) saved.push_back(parse_window(json));
    } catch (const nlohmann::json::exception&) {
      continue;  // A crash truncated the line, so the window is transcribed again.
    }
  }
  return saved;
}

// The line break comes first, to separate this window from a truncated one before it.
void StateFolder::save(std::uint64_t key, const SavedWindow& window) const {
  const File file(windows_file(key), O_WRONLY | O_CREAT | O_APPEND);
  file.write('\n' +
             window_json(window).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void StateFolder::forget(std::uint64_t key) const {
  fs::remove(windows_file(key));
}

void StateFolder::forget_windows() const {
  remove_all(folder_ / "windows");
  made(folder_);
}

}  // namespace corpus
}  // namespace pinna
