#include "vad/embedded_weights.hpp"

#include <cstdint>
#include <cstring>

#include "base/json.hpp"

// NOLINTNEXTLINE(portability-no-assembler): C++20 has no #embed.
asm(".pushsection .rodata\n"
    "pinna_silero_file: .incbin \"" PINNA_SILERO_FILE
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char pinna_silero_file[];

namespace pinna::vad {

// The build has checked the file's hash, so its layout needs no checks.
std::vector<float> embedded_tensor(const std::string& name) {
  std::uint64_t length = 0;
  std::memcpy(&length, pinna_silero_file, sizeof length);
  const char* header = pinna_silero_file + sizeof length;
  const auto [begin, end] = nlohmann::json::parse(header, header + length)
                                .at(name)
                                .at("data_offsets")
                                .get<std::pair<std::size_t, std::size_t>>();
  std::vector<float> values((end - begin) / sizeof(float));
  std::memcpy(values.data(), header + length + begin, end - begin);
  return values;
}

}  // namespace pinna::vad
