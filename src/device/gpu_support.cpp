#include "device/gpu_support.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "base/strings.hpp"

namespace pinna::device {
namespace {

constexpr int kMajor = 1000;

std::string capability_name(int capability) {
  return concat(capability / 10, '.', capability % 10);
}

}  // namespace

// Machine code (sm) runs on later GPUs of the same major version, and PTX (compute) on all later
// ones. With the suffix "a", either runs on that architecture only.
std::string why_no_kernels(const NvidiaGpu& gpu, const std::string& flags) {
  static const std::regex target(R"(code=(sm|compute)_(\d{2,3})([af]?))");
  std::set<int> built;
  for (std::sregex_iterator match(flags.begin(), flags.end(), target), end; match != end; ++match) {
    const int capability = *built.insert(std::stoi(match->str(2))).first;
    const bool is_portable = match->str(1) == "compute" && match->str(3).empty();
    const bool runs_on_later =
        is_portable || (capability / 10 == gpu.capability / 10 && match->str(3) != "a");
    if (capability == gpu.capability || (capability < gpu.capability && runs_on_later)) return {};
  }
  if (built.empty() || gpu.capability == 0) return {};
  std::vector<std::string> names(built.size());
  std::ranges::transform(built, names.begin(), capability_name);
  return concat("the ", gpu.name, " has compute capability ", capability_name(gpu.capability),
                ", and this LibTorch was built for ", join(names));
}

std::string why_precision_unsupported(Precision precision, const NvidiaGpu& gpu) {
  if (precision != Precision::bf16 || gpu.capability == 0 || gpu.capability >= 80) return {};
  return concat("bf16 needs compute capability 8.0, and the ", gpu.name, " has ",
                capability_name(gpu.capability));
}

std::string why_not_visible(const NvidiaDriver& driver, std::optional<int> build,
                            const char* visible) {
  if (driver.gpus.empty()) return {};
  const std::string unused = concat("the ", driver.gpus.front().name, " is unused, because ");
  if (!build) return unused + "this build of Pinna has no CUDA";
  // A driver also runs later CUDA releases of the same major version.
  if (const int runs = driver.cuda_version; runs > 0 && runs / kMajor < *build / kMajor) {
    return concat(unused, "its driver runs CUDA ", runs / kMajor, '.', runs % kMajor / 10,
                  " at most, and this build needs CUDA ", *build / kMajor);
  }
  if (visible != nullptr) return concat(unused, "CUDA_VISIBLE_DEVICES is \"", visible, '"');
  return unused + "CUDA could not start, although the driver lists it";
}

}  // namespace pinna::device
