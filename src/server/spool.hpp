#pragma once

#include <cstdio>
#include <memory>
#include <pinna/audio.hpp>
#include <string_view>

namespace server {

/// An unnamed temporary file, which disappears with its last descriptor. Its members throw an
/// `HttpError`.
class Spool {
 public:
  Spool();

  void add(std::string_view bytes) const;
  /// `name` is for messages.
  [[nodiscard]] pinna::Audio audio(std::string name) const;
  [[nodiscard]] std::string read() const;

 private:
  std::shared_ptr<std::FILE> file_;
};

}  // namespace server
