#pragma once

#include <pinna/error.hpp>
#include <string>

namespace server {

/// Ends a request or a live session with an HTTP status, and with an error in OpenAI's shape.
class HttpError : public std::runtime_error {
 public:
  /// nginx's status for a client that has gone. It is counted, but never sent.
  static constexpr int kClientLeft = 499;

  HttpError(int status, std::string code, const std::string& message, std::string parameter = {});
  explicit HttpError(const pinna::Error& error);

  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] const std::string& code() const { return code_; }
  /// The body of the response.
  [[nodiscard]] std::string json() const;

 private:
  int status_;
  std::string code_;
  std::string parameter_;
};

inline HttpError client_left() {
  return {HttpError::kClientLeft, "client_left", "the client has left"};
}

/// Converts the exception that is being handled.
HttpError current_http_error();

}  // namespace server
