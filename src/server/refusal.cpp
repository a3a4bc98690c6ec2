#include "server/refusal.hpp"

#include "server/openai_json.hpp"

namespace server {
namespace {

int status_of(pinna::ErrorCode code) {
  using enum pinna::ErrorCode;
  if (code == invalid_argument || code == bad_audio) return 400;
  return code == out_of_memory ? 503 : 500;
}

}  // namespace

Refusal::Refusal(int status, std::string code, const std::string& message, std::string parameter)
    : std::runtime_error(message),
      status_(status),
      code_(std::move(code)),
      parameter_(std::move(parameter)) {}

Refusal::Refusal(const pinna::Error& error)
    : Refusal(status_of(error.code()), std::string(to_string(error.code())), error.what(),
              error.code() == pinna::ErrorCode::bad_audio ? "file" : "") {}

std::string Refusal::json() const {
  const char* type = status_ == 429 ? "rate_limit_error" : "invalid_request_error";
  return dump({{"error",
                {{"message", what()},
                 {"type", status_ >= 500 ? "server_error" : type},
                 {"param", parameter_.empty() ? Json() : Json(parameter_)},
                 {"code", code_}}}});
}

Refusal current_refusal() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const pinna::Error& error) {
    return Refusal(error);
  } catch (const std::exception& error) {
    return {500, "internal", error.what()};
  }
}

}  // namespace server
