// FunASR's config.yaml, and a SentencePiece model.

#include "base/yaml.hpp"
#include "fuzz/fuzz.hpp"
#include "support/files.hpp"
#include "text/pieces.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch scratch;
  const auto path = scratch.write("file", input);
  if (!input.starts_with('\n')) return require(pinna::read_yaml(path).root().is_object());
  for (const auto& piece : pinna::text::read_pieces(path)) {
    require(pinna::text::piece_bytes(piece).size() <= piece.size());
  }
}
