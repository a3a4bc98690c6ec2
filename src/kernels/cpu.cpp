#include "kernels/cpu.hpp"

#include <hwy/targets.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"

namespace pinna::kernels {

std::string_view to_string(Isa isa) {
  switch (isa) {
    case Isa::amx:
      return "amx";
    case Isa::avx512_vnni:
      return "avx512_vnni";
    case Isa::avx512:
      return "avx512";
    case Isa::avx_vnni:
      return "avx_vnni";
    case Isa::avx2:
      return "avx2";
    case Isa::neon_dot:
      return "neon_dot";
    case Isa::neon_i8mm:
      return "neon_i8mm";
    case Isa::portable:
      break;
  }
  return "portable";
}

namespace {

std::vector<Isa> vector_isas() {
  std::vector<Isa> isas{Isa::portable};
#if HWY_ARCH_X86
  const auto targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX2) != 0) {
    isas.push_back(Isa::avx2);
    if (__builtin_cpu_supports("avxvnni")) isas.push_back(Isa::avx_vnni);
  }
  if ((targets & HWY_AVX3) != 0) {
    isas.push_back(Isa::avx512);
    if (__builtin_cpu_supports("avx512vnni")) isas.push_back(Isa::avx512_vnni);
  }
#elif HWY_ARCH_ARM_A64
  // Older C libraries do not define these two bits, and Highway built on one never detects them.
  constexpr unsigned long kI8mmAndBf16 = 3 << 13;
  const auto has = [](int list, unsigned long all) { return (getauxval(list) & all) == all; };
  if (has(AT_HWCAP, HWCAP_ASIMDDP)) isas.push_back(Isa::neon_dot);
  if ((HWY_TARGETS & HWY_NEON_BF16) != 0 && has(AT_HWCAP, HWCAP_ASIMDDP | HWCAP_ASIMDHP) &&
      has(AT_HWCAP2, kI8mmAndBf16)) {
    isas.push_back(Isa::neon_i8mm);
  }
#endif
  return isas;
}

// A process must ask Linux for permission to use AMX, which makes its signal frames larger.
bool obtain_amx() {
#if HWY_ARCH_X86
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM, which older headers lack.
  constexpr int kTileData = 18;
  static const bool has_it = __builtin_cpu_supports("amx-int8") &&
                             syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
  return has_it;
#else
  return false;
#endif
}

}  // namespace

std::vector<Isa> available_isas() {
  std::vector<Isa> isas = vector_isas();
  if (isas.back() == Isa::avx512_vnni && obtain_amx()) isas.push_back(Isa::amx);
  return isas;
}

void cut_ranges(std::size_t units, std::size_t most, std::size_t threads,
                std::vector<std::size_t>& cuts) {
  const std::size_t shares = threads == 1 ? 1 : 3 * threads;
  for (cuts.assign(1, 0); cuts.back() < units;) {
    cuts.push_back(cuts.back() + std::clamp<std::size_t>((units - cuts.back()) / shares, 1, most));
  }
}

Isa chosen_isa() {
  const char* forced = std::getenv("PINNA_ISA");
  if (forced == nullptr || *forced == '\0') return available_isas().back();
  // Do not request AMX permission if another instruction set is forced.
  for (const Isa isa : forced == to_string(Isa::amx) ? available_isas() : vector_isas()) {
    if (to_string(isa) == forced) return isa;
  }
  std::vector<std::string_view> names;
  for (const Isa isa : available_isas()) names.push_back(to_string(isa));
  fail(ErrorCode::invalid_argument, "PINNA_ISA is \"", forced,
       "\", but this processor has: ", join(names));
}

}  // namespace pinna::kernels
