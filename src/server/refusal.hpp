#pragma once

#include <pinna/error.hpp>
#include <string>

namespace server {

/// Why a request gets no transcript.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, std::string code, const std::string& message, std::string parameter = {});
  explicit Refusal(const pinna::Error& error);

  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] const std::string& code() const { return code_; }
  /// In OpenAI's shape.
  [[nodiscard]] std::string json() const;

 private:
  int status_;
  std::string code_;
  std::string parameter_;
};

/// The exception being handled.
Refusal current_refusal();

}  // namespace server
