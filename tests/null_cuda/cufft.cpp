// cuFFT, where a transform is one launch. A plan is its number.

#include <vector>

#include "null_cuda/machine.hpp"
#include "null_cuda/streams.hpp"

namespace pinna::null_cuda {
namespace {

constexpr int kCufftExecFailed = 6;

std::vector<cudaStream_t>& streams_of_plans() {
  static auto* const all = new std::vector<cudaStream_t>;
  return *all;
}

}  // namespace

extern "C" {

int cufftCreate(int* plan) {
  const Lock lock = enter_context();
  *plan = static_cast<int>(streams_of_plans().size());
  streams_of_plans().emplace_back();
  return 0;
}

int cufftDestroy() {
  return 0;
}

[[gnu::alias("cufftDestroy")]] int cufftSetAutoAllocation();
[[gnu::alias("cufftDestroy")]] int cufftSetWorkArea();

int cufftXtMakePlanMany(int /*plan*/, int /*rank*/, void* /*sizes*/, void* /*in_embed*/,
                        long long /*in_stride*/, long long /*in_distance*/, int /*in_type*/,
                        void* /*out_embed*/, long long /*out_stride*/, long long /*out_distance*/,
                        int /*out_type*/, long long /*batch*/, std::size_t* workspace_bytes) {
  *workspace_bytes = 0;
  return 0;
}

int cufftSetStream(int plan, cudaStream_t stream) {
  const Lock lock = enter_context();
  streams_of_plans().at(plan) = stream;
  return 0;
}

int cufftXtExec(int plan) {
  const Lock lock = enter_context();
  return enqueue(streams_of_plans().at(plan)) == cudaSuccess ? 0 : kCufftExecFailed;
}

}  // extern "C"

}  // namespace pinna::null_cuda
