#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace server {

/// Parses multipart/form-data (RFC 7578) as it arrives, holding back no more than a part's headers.
/// Its members throw an `HttpError` for a malformed form.
class MultipartParser {
 public:
  struct Part {
    std::string name;
    std::string filename;
  };
  using OnPart = std::function<void(const Part&)>;
  using OnData = std::function<void(std::string_view)>;

  /// `on_part` announces each part, and `on_data` then gets its content, in pieces.
  MultipartParser(std::string_view content_type, OnPart on_part, OnData on_data);

  void feed(std::string_view bytes);
  /// Throws unless the closing boundary has come.
  void finish() const;

 private:
  enum class State { preamble, headers, content, epilogue };

  bool read_headers();
  bool read_to_boundary();

  OnPart on_part_;
  OnData on_data_;
  std::string delimiter_;
  std::string buffer_ = "\r\n";  // The first boundary needs no line break before it.
  State state_ = State::preamble;
};

}  // namespace server
