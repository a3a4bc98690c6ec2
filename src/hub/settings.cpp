#include "hub/settings.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/strings.hpp"
#include "base/variables.hpp"

namespace pinna::hub {
namespace {

bool is_true(const std::string& value) {
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"}, [&](const char* word) {
    return strcasecmp(word, value.c_str()) == 0;
  });
}

}  // namespace

Settings Settings::from_environment() {
  const auto home = path_variable("HF_HOME", user_cache() / "huggingface");
  std::string saved_token;
  std::ifstream(path_variable("HF_TOKEN_PATH", home / "token")) >> saved_token;
  std::string endpoint = variable("HF_ENDPOINT", "https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return {.cache = path_variable("HF_HUB_CACHE", home / "hub"),
          .endpoint = endpoint,
          .token = std::string(trim(variable("HF_TOKEN", saved_token))),
          .certificates = variable("SSL_CERT_FILE"),
          .offline = is_true(variable("HF_HUB_OFFLINE"))};
}

}  // namespace pinna::hub
