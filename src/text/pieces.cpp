#include "text/pieces.hpp"

#include <charconv>

#include "base/file.hpp"
#include "base/json_file.hpp"

namespace pinna::text {
namespace {

// Returns every length-delimited field with number 1 in a Protocol Buffers message. Both a model's
// pieces and a piece's text have that field number.
std::vector<std::string_view> first_fields(std::string_view bytes,
                                           const std::filesystem::path& path) {
  const auto take = [&](std::uint64_t count) {
    if (count > bytes.size()) {
      fail(ErrorCode::bad_model, path.string(), " is not a SentencePiece model, or is cut short");
    }
    const std::string_view part = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return part;
  };
  const auto number = [&] {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint64_t>(static_cast<unsigned char>(take(1).front()));
      value |= (byte & 0x7FU) << shift;
      if (byte < 0x80) break;
    }
    return value;
  };
  std::vector<std::string_view> fields;
  while (!bytes.empty()) {
    const std::uint64_t key = number();
    const std::uint64_t type = key % 8;
    if (type == 0) number();
    if (type == 1 || type == 5) take(type == 1 ? 8 : 4);
    if (type != 2) continue;
    const std::string_view content = take(number());
    if (key / 8 == 1) fields.push_back(content);
  }
  return fields;
}

}  // namespace

std::vector<std::string> read_pieces(const std::filesystem::path& model) {
  if (!is_regular_file(model) || file_size(model) > JsonFile::kMaxBytes) {
    fail(ErrorCode::bad_model, model.string(), " is missing, or over ", JsonFile::kMaxBytes >> 20,
         " MiB");
  }
  const std::string bytes = read_file(model);
  std::vector<std::string> pieces;
  for (const std::string_view entry : first_fields(bytes, model)) {
    const auto texts = first_fields(entry, model);
    pieces.emplace_back(texts.empty() ? "" : texts.front());
  }
  if (pieces.empty()) fail(ErrorCode::bad_model, model.string(), " is not a SentencePiece model");
  return pieces;
}

std::string piece_bytes(std::string_view piece) {
  if (piece.size() > 2 && piece.starts_with('<') && piece.ends_with('>')) {
    unsigned char byte = 0;
    const bool is_byte = piece.size() == 6 && piece.starts_with("<0x") &&
                         std::from_chars(&piece[3], &piece[5], byte, 16).ptr == &piece[5];
    return is_byte ? std::string(1, static_cast<char>(byte)) : "";
  }
  constexpr std::string_view kSpace = "\u2581";
  std::string bytes(piece);
  for (std::size_t at = 0; (at = bytes.find(kSpace, at)) != std::string::npos;) {
    bytes.replace(at, kSpace.size(), " ");
  }
  return bytes;
}

}  // namespace pinna::text
