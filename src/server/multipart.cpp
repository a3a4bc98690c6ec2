#include "server/multipart.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <iomanip>
#include <sstream>

#include "server/http_error.hpp"

namespace server {
namespace {

constexpr std::size_t kMaxPartHeaderBytes = 16 << 10;

HttpError invalid_form(const std::string& cause) {
  return {400, "invalid_form", cause};
}

// Finds a parameter in a header's value, such as `form-data; name="file"`. Clients leave out the
// quotes even where the value is no token, which a strict parser would refuse.
std::string header_parameter(std::string_view header, std::string_view wanted) {
  std::istringstream text{std::string(header)};
  std::string name;
  std::string value;
  for (std::getline(text, value, ';'); std::getline(text >> std::ws, name, '=');) {
    std::string unquoted;
    value.clear();
    if (text.peek() == '"') text >> std::quoted(value);
    std::getline(text, unquoted, ';');
    if (boost::iequals(name, wanted)) return value + boost::trim_copy(unquoted);
  }
  return {};
}

MultipartParser::Part part_of(const std::string& headers) {
  std::istringstream lines(headers);
  for (std::string line; std::getline(lines, line);) {
    if (!boost::istarts_with(line, "Content-Disposition:")) continue;
    if (std::string name = header_parameter(line, "name"); !name.empty())
      return {std::move(name), header_parameter(line, "filename")};
  }
  throw invalid_form("a part of the form has no name");
}

}  // namespace

MultipartParser::MultipartParser(std::string_view content_type, OnPart on_part, OnData on_data)
    : on_part_(std::move(on_part)), on_data_(std::move(on_data)) {
  const std::string boundary = header_parameter(content_type, "boundary");
  if (!boost::istarts_with(content_type, "multipart/form-data") || boundary.empty())
    throw invalid_form("the request must be multipart/form-data, with the audio as its file");
  delimiter_ = "\r\n--" + boundary;
}

void MultipartParser::feed(std::string_view bytes) {
  if (state_ == State::epilogue) return;
  buffer_ += bytes;
  while (state_ == State::headers ? read_headers() : read_to_boundary()) {
  }
}

void MultipartParser::finish() const {
  if (state_ != State::epilogue) throw invalid_form("the form is malformed or cut short");
}

// Both return whether there may be more to parse in the buffer.
bool MultipartParser::read_to_boundary() {
  const std::size_t found = buffer_.find(delimiter_);
  const bool has_boundary = found != std::string::npos;
  // The end of the buffer may be the start of a delimiter.
  const std::size_t content =
      has_boundary ? found : buffer_.size() - std::min(buffer_.size(), delimiter_.size() - 1);
  if (state_ == State::content) on_data_(std::string_view(buffer_).substr(0, content));
  buffer_.erase(0, content + (has_boundary ? delimiter_.size() : 0));
  if (has_boundary) state_ = State::headers;
  return has_boundary;
}

bool MultipartParser::read_headers() {
  if (buffer_.starts_with("--")) {
    state_ = State::epilogue;
    return false;
  }
  const std::size_t end = buffer_.find("\r\n\r\n");
  if (std::min(end, buffer_.size()) > kMaxPartHeaderBytes)
    throw invalid_form("the headers of a part are over the limit of 16 KiB");
  if (end == std::string::npos) return false;
  if (buffer_.find_first_not_of(" \t") != buffer_.find("\r\n"))
    throw invalid_form("the form's boundary occurs within its content");
  on_part_(part_of(buffer_.substr(0, end)));
  buffer_.erase(0, end + 4);
  state_ = State::content;
  return true;
}

}  // namespace server
