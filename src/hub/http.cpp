#include "hub/http.hpp"

#include <curl/curl.h>

#include <array>
#include <utility>

#include "base/error.hpp"
#include "pinna/version.hpp"

namespace pinna::hub {
namespace {

// The scheme, host and port.
std::string origin_of_url(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_GUESS_SCHEME);
  std::string origin;
  for (const CURLUPart name : {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT}) {
    char* part = nullptr;
    if (curl_url_get(parsed.get(), name, &part, CURLU_DEFAULT_PORT) != CURLUE_OK) return url;
    origin += concat(part, ' ');
    curl_free(part);
  }
  return origin;
}

}  // namespace

std::string Reply::problem() const {
  if (status >= 400 || transport_error.empty()) return concat("HTTP status ", status);
  return transport_error;
}

Http::Http(const Settings& settings)
    : settings_(settings), curl_(curl_easy_init(), curl_easy_cleanup) {
  CURL* curl = curl_.get();
  if (curl == nullptr) fail(ErrorCode::download_failed, "cannot start libcurl");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, concat("pinna/", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, static_cast<long>(settings.reply_timeout.count()));
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
  if (!settings.certificates.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, settings.certificates.c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, settings.certificates.c_str());
  }
  if (!settings.certificate_folder.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAPATH, settings.certificate_folder.c_str());
  }
  if (!settings.token.empty()) curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
}

Reply Http::head(const std::string& url) {
  curl_easy_setopt(curl_.get(), CURLOPT_NOBODY, 1L);
  curl_easy_setopt(curl_.get(), CURLOPT_FOLLOWLOCATION, 0L);
  curl_easy_setopt(curl_.get(), CURLOPT_RANGE, nullptr);
  curl_easy_setopt(curl_.get(), CURLOPT_LOW_SPEED_TIME,
                   static_cast<long>(settings_.reply_timeout.count()));
  return perform(url);
}

Reply Http::get(const std::string& url, std::uint64_t offset, const Sink& sink) {
  curl_easy_setopt(curl_.get(), CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(curl_.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl_.get(), CURLOPT_RANGE, offset > 0 ? concat(offset, '-').c_str() : nullptr);
  curl_easy_setopt(curl_.get(), CURLOPT_LOW_SPEED_TIME,
                   static_cast<long>(settings_.stall_timeout.count()));
  sink_ = &sink;
  return perform(url);
}

Reply Http::perform(const std::string& url) {
  std::array<char, CURL_ERROR_SIZE> detail{};
  const bool sends_token =
      !settings_.token.empty() && origin_of_url(url) == origin_of_url(settings_.endpoint);
  curl_easy_setopt(curl_.get(), CURLOPT_XOAUTH2_BEARER,
                   sends_token ? settings_.token.c_str() : nullptr);
  curl_easy_setopt(curl_.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl_.get(), CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = curl_easy_perform(curl_.get());
  curl_easy_setopt(curl_.get(), CURLOPT_ERRORBUFFER, nullptr);
  sink_ = nullptr;
  if (sink_error_) std::rethrow_exception(std::exchange(sink_error_, nullptr));

  Reply reply;
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  if (code != CURLE_OK)
    reply.transport_error = detail[0] != '\0' ? detail.data() : curl_easy_strerror(code);
  const bool misconfigured = code == CURLE_PEER_FAILED_VERIFICATION ||
                             code == CURLE_SSL_CACERT_BADFILE || code == CURLE_URL_MALFORMAT ||
                             code == CURLE_UNSUPPORTED_PROTOCOL;
  reply.is_retryable = reply.status >= 400
                           ? reply.status == 408 || reply.status == 429 || reply.status >= 500
                           : code != CURLE_OK && !misconfigured;
  reply.retry_after = requested_retry_delay();
  const char* redirect = nullptr;
  curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) reply.redirect = redirect;
  return reply;
}

// The hub's RateLimit header reads "resolvers";r=0;t=55 if the quota is used up for the next 55 s.
std::chrono::seconds Http::requested_retry_delay() const {
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &seconds);
  std::string limit = header("ratelimit");
  std::erase(limit, ' ');
  constexpr std::string_view kUsedUp = ";r=0;t=";
  if (const std::size_t at = limit.find(kUsedUp); at != std::string::npos) {
    std::istringstream(limit.substr(at + kUsedUp.size())) >> seconds;
  }
  return std::chrono::seconds(seconds);
}

std::size_t Http::receive(char* bytes, std::size_t size, std::size_t count, void* self) {
  auto& http = *static_cast<Http*>(self);
  try {
    long status = 0;
    curl_easy_getinfo(http.curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (http.sink_ != nullptr) (*http.sink_)(status, {bytes, size * count});
    return size * count;
  } catch (...) {
    http.sink_error_ = std::current_exception();
    return 0;
  }
}

std::string Http::header(const char* name) const {
  curl_header* found = nullptr;
  const bool present =
      curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK;
  return present ? found->value : "";
}

}  // namespace pinna::hub
