#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// Reads a SentencePiece model's pieces, indexed by token ID. Decoding needs nothing else from it.
std::vector<std::string> read_pieces(const std::filesystem::path& model);

/// Decodes a piece to its bytes. A control token, in angle brackets, decodes to an empty string.
std::string piece_bytes(std::string_view piece);

}  // namespace pinna::text
