// The header of a file of the encode stage.

#include "encoded/encoded_file.hpp"
#include "fuzz/fuzz.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch scratch;
  const std::uint64_t length = input.size();
  std::string bytes(reinterpret_cast<const char*>(&length), sizeof length);
  const pinna::encoded::EncodedFile file(scratch.write("a", bytes.append(input).append(64, 0)));
  for (const auto& stored : file.excerpts) require(read_excerpt(stored).length() <= file.samples);
}
