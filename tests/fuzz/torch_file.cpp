// A file of torch.save, in either form.

#include "hub/torch_file.hpp"

#include <fcntl.h>

#include "fuzz/fuzz.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch scratch;
  const auto file = std::make_shared<const pinna::File>(scratch.write("a.pt", input), O_RDONLY);
  for (const auto& [name, tensor] : pinna::hub::read_torch_file(file)) {
    require(tensor.offset + tensor.bytes <= input.size());
  }
}
