#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// The pieces of a SentencePiece model, by number. Nothing else of it is needed to write text.
std::vector<std::string> read_pieces(const std::filesystem::path& model);

/// The bytes that such a piece stands for. A control token, in angle brackets, has none.
std::string piece_bytes(std::string_view piece);

}  // namespace pinna::text
