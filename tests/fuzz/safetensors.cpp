// A safetensors file, and the index of a sharded one.

#include "hub/checkpoint.hpp"

#include "fuzz/fuzz.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch single;
  static const pinna::test::Scratch sharded;
  if (input.starts_with(' ')) {
    sharded.write(pinna::hub::kWeightsIndexFile, input);
    std::ignore = pinna::hub::weight_files(sharded.path());
    return;
  }
  // A header alone gets its length and some data, which mutation would seldom get right.
  std::string file(input);
  if (const std::uint64_t length = input.size(); input.starts_with('{')) {
    file = std::string(reinterpret_cast<const char*>(&length), sizeof length) + file +
           std::string(64, 0);
  }
  single.write(pinna::hub::kWeightsFile, file);
  const pinna::hub::Checkpoint checkpoint(single.path());
  const pinna::hub::StoredTensor& tensor = checkpoint.get("a", {2, 3});
  require(tensor.offset + (6 * tensor.element_bytes()) <= file.size());
}
