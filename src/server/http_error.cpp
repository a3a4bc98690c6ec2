#include "server/http_error.hpp"

#include "server/json.hpp"

namespace server {
namespace {

int status_of(pinna::ErrorCode code) {
  using enum pinna::ErrorCode;
  if (code == invalid_argument || code == bad_audio) return 400;
  return code == out_of_memory ? 503 : 500;
}

}  // namespace

HttpError::HttpError(int status, std::string code, const std::string& message,
                     std::string parameter)
    : std::runtime_error(message),
      status_(status),
      code_(std::move(code)),
      parameter_(std::move(parameter)) {}

HttpError::HttpError(const pinna::Error& error)
    : HttpError(status_of(error.code()), std::string(to_string(error.code())), error.what(),
                error.code() == pinna::ErrorCode::bad_audio ? "file" : "") {}

std::string HttpError::json() const {
  const char* type = status_ == 429 ? "rate_limit_error" : "invalid_request_error";
  return dump({{"error",
                {{"message", what()},
                 {"type", status_ >= 500 ? "server_error" : type},
                 {"param", parameter_.empty() ? Json() : Json(parameter_)},
                 {"code", code_}}}});
}

HttpError current_http_error() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error;
  } catch (const pinna::Error& error) {
    return HttpError(error);
  } catch (const std::bad_alloc&) {
    return {503, "out_of_memory", "the server is out of memory"};
  } catch (const std::exception& error) {
    return {500, "internal", error.what()};
  }
}

}  // namespace server
