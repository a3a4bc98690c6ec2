#include "hub/settings.hpp"

#include <strings.h>
#include <wordexp.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <span>

#include "base/strings.hpp"
#include "base/variables.hpp"

namespace pinna::hub {
namespace {

bool is_true(const std::string& value) {
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"}, [&](const char* word) {
    return strcasecmp(word, value.c_str()) == 0;
  });
}

// The value of the first variable that is set.
std::string either(std::initializer_list<const char*> names, const std::string& fallback = "") {
  for (const char* name : names) {
    if (std::string value = variable(name); !value.empty()) return value;
  }
  return fallback;
}

// Expands $VARIABLES in the path, as huggingface_hub does, since .env files leave them unexpanded.
std::string hub_path(const char* name, const std::filesystem::path& fallback) {
  std::string path = path_variable(name, fallback);
  if (path.find('$') == std::string::npos) return path;
  wordexp_t words{};
  if (::wordexp(concat('"', path, '"').c_str(), &words, WRDE_NOCMD | WRDE_UNDEF) != 0) return path;
  std::string expanded = join(std::span(words.we_wordv, words.we_wordc), " ");
  ::wordfree(&words);
  return expanded;
}

void read_seconds(const char* name, std::chrono::seconds& seconds) {
  int given = 0;
  std::istringstream(variable(name)) >> given;
  if (given > 0) seconds = std::chrono::seconds(given);
}

}  // namespace

Settings Settings::from_environment() {
  const std::filesystem::path home = hub_path("HF_HOME", user_cache() / "huggingface");
  std::string saved_token;
  std::ifstream(hub_path("HF_TOKEN_PATH", home / "token")) >> saved_token;
  Settings settings{
      .cache = hub_path("HF_HUB_CACHE", hub_path("HUGGINGFACE_HUB_CACHE", home / "hub")),
      .endpoint = variable("HF_ENDPOINT", "https://huggingface.co"),
      .token = std::string(trim(either({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}, saved_token))),
      .certificates = variable("SSL_CERT_FILE"),
      .offline = is_true(either({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})),
      .certificate_folder = variable("SSL_CERT_DIR"),
      .makes_links = !is_true(variable("HF_HUB_DISABLE_SYMLINKS"))};
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  if (is_true(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) settings.token.clear();
  read_seconds("HF_HUB_ETAG_TIMEOUT", settings.reply_timeout);
  read_seconds("HF_HUB_DOWNLOAD_TIMEOUT", settings.stall_timeout);
  return settings;
}

}  // namespace pinna::hub
