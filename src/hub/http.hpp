#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "hub/settings.hpp"

namespace pinna::hub {

struct Reply {
  long status = 0;                   ///< The HTTP status, or 0 if there was no response.
  std::string transport_error = {};  ///< Why the transfer failed, or empty.
  bool is_retryable = false;
  std::chrono::seconds retry_after{0};  ///< The delay that the server asked for.
  std::string redirect = {};            ///< The redirect's absolute URL, or empty.

  [[nodiscard]] bool ok() const { return transport_error.empty() && status >= 200 && status < 400; }
  [[nodiscard]] std::string problem() const;
};

/// An HTTP client for the hub that reuses its connection. The token is sent to no other host.
class Http {
 public:
  /// Receives the response's status and each chunk of its body.
  using Sink = std::function<void(long status, std::string_view bytes)>;

  explicit Http(const Settings& settings);

  /// Does not follow redirects.
  Reply head(const std::string& url);

  /// Requests the bytes from `offset` on, following redirects. Exceptions from `sink` propagate.
  Reply get(const std::string& url, std::uint64_t offset, const Sink& sink);

  /// A header of the last reply, or "".
  [[nodiscard]] std::string header(const char* name) const;

 private:
  static std::size_t receive(char* bytes, std::size_t size, std::size_t count, void* self);
  Reply perform(const std::string& url);
  [[nodiscard]] std::chrono::seconds requested_retry_delay() const;

  const Settings& settings_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  const Sink* sink_ = nullptr;
  std::exception_ptr sink_error_;
};

}  // namespace pinna::hub
