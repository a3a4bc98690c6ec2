// The program of `scripts/bench traffic [--operators] [WORD]`.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <string_view>
#include <vector>

#include "gpu/traffic.hpp"

namespace {

using namespace pinna::test;  // NOLINT(google-build-using-namespace)

struct Piece {
  std::string name;
  std::function<Traffic()> measure;
};

std::vector<Piece> pieces() {
  return {{"Parakeet TDT's encoder, 128 windows",
           [] { return encoder_traffic(kParakeetTdt, 128, 30); }},
          {"a TDT step, 128 rows", [] { return tdt_step_traffic(128, false); }},
          {"a TDT step with `--language`", [] { return tdt_step_traffic(128, true); }},
          {"turbo's encoder, 32 windows, `--full-frames`",
           [] { return encoder_traffic(kTurbo, 32, 30, true); }},
          {"turbo's encoder, 32 clips of 5 s", [] { return encoder_traffic(kTurbo, 32, 5); }},
          {"turbo's greedy step, 64 windows", [] { return turbo_step_traffic({}); }},
          {"turbo's greedy step with timestamp tokens",
           [] { return turbo_step_traffic({.has_timestamps = true}); }},
          {"turbo's default step, 64 windows", [] { return turbo_step_traffic({.beam_size = 3}); }},
          {"turbo's default step, 64 clips of 5 s",
           [] { return turbo_step_traffic({.beam_size = 3, .seconds = 5, .position = 25}); }},
          {"turbo's alignment of one window", [] { return turbo_alignment_traffic(100); }},
          {"wav2vec2-base's encoder, 32 windows",
           [] { return encoder_traffic("facebook/wav2vec2-base-960h", 32, 30); }}};
}

void print(const std::string& name, const Cost& cost) {
  std::printf("| %s | %.0f | %.3f | %.2f |\n", name.c_str(), cost.launches, cost.bytes / 1e9,
              cost.seconds * 1e3);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string_view> words(argv + 1, argv + argc);
  const bool lists_operators = std::erase(words, "--operators") > 0;
  if (words.size() > 1 || (!words.empty() && words.front().starts_with('-'))) {
    std::puts("usage: scripts/bench traffic [--operators] [PART OF A ROW'S NAME]");
    return 2;
  }
  std::puts("| piece | launches | GB | estimated ms |\n| --- | --- | --- | --- |");
  for (const auto& [name, measure] : pieces()) {
    if (!words.empty() && name.find(words.front()) == std::string::npos) continue;
    const Traffic traffic = measure();
    print(name, traffic.total);
    if (!lists_operators) continue;
    for (const auto& [each, cost] : traffic.operators) print("- " + each, cost);
  }
  std::puts(
      "\nThe times are estimates for an H100: 3 microseconds a launch, and for each operator the\n"
      "longer of its bytes at 2.8 TB/s and its arithmetic. That runs at 600 TFLOP/s in products,\n"
      "300 in attention and 45 in f32.");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
