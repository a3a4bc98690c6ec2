// The body of an upload to the server.

#include <optional>

#include "fuzz/fuzz.hpp"
#include "server/http_error.hpp"
#include "server/multipart.hpp"

void fuzz(std::string_view input) {
  const auto parse = [&](std::size_t piece) -> std::optional<std::string> {
    std::string parts;
    const auto add = [&](std::string_view bytes) { parts += bytes; };
    try {
      server::MultipartParser parser(
          "multipart/form-data; boundary=b",
          [&](const auto& part) { parts += part.name + part.filename; }, add);
      for (std::size_t at = 0; at < input.size(); at += piece) parser.feed(input.substr(at, piece));
      parser.finish();
      return parts;
    } catch (const server::HttpError&) {
      return std::nullopt;
    }
  };
  require(parse(3) == parse(input.size()));
}
