// cuBLAS and cuBLASLt, where a product is one launch. Their enumerations are plain integers here,
// so that neither the build nor the linter needs their large package.

#include <library_types.h>

#include <initializer_list>

#include "null_cuda/machine.hpp"
#include "null_cuda/memory.hpp"
#include "null_cuda/operators.hpp"
#include "null_cuda/streams.hpp"

namespace pinna::null_cuda {
namespace {

constexpr int kCublasAllocFailed = 3;
constexpr int kCublasExecutionFailed = 13;

struct BlasHandle {
  cudaStream_t stream = nullptr;
  const void* workspace = nullptr;
};

struct MatrixLayout {
  cudaDataType type;
  std::int64_t leading_dimension;
};

struct Operand {
  const void* address;
  MatrixLayout layout;
};

int product(const BlasHandle& handle, std::initializer_list<Operand> operands) {
  constexpr std::uintptr_t kAlignment = 16;
  std::uintptr_t offsets = 0;
  for (const auto& [address, layout] : operands) {
    if (device_of(address) != thread_state().device) {
      violation("a product of another device's memory");
    }
    offsets |= reinterpret_cast<std::uintptr_t>(address);
    offsets |= layout.leading_dimension * (layout.type == CUDA_R_32F ? 4 : 2);
  }
  if (offsets % kAlignment != 0) count(&Counts::misaligned_products);
  watch_in_graph(handle.workspace, "cuBLAS workspace");
  return enqueue(handle.stream) == cudaSuccess ? 0 : kCublasExecutionFailed;
}

int float_product(const BlasHandle& handle, const void* a, int lda, const void* b, int ldb,
                  const void* c, int ldc) {
  return product(handle, {{a, {CUDA_R_32F, lda}}, {b, {CUDA_R_32F, ldb}}, {c, {CUDA_R_32F, ldc}}});
}

}  // namespace

extern "C" {

int cublasCreate_v2(void** handle) {
  const Lock lock = enter_context();
  if (check_no_capture(__func__) != cudaSuccess || allocation_fails()) return kCublasAllocFailed;
  *handle = new BlasHandle;
  return 0;
}

int cublasDestroy_v2(void* handle) {
  delete static_cast<BlasHandle*>(handle);
  return 0;
}

int cublasSetStream_v2(void* handle, cudaStream_t stream) {
  *static_cast<BlasHandle*>(handle) = {stream};
  return 0;
}

int cublasSetWorkspace_v2(void* handle, void* workspace) {
  static_cast<BlasHandle*>(handle)->workspace = workspace;
  return 0;
}

int cublasGetMathMode(void* /*handle*/, int* mode) {
  *mode = 0;
  return 0;
}

int cublasSetMathMode() {
  return 0;
}

int cublasSgemm_v2(void* handle, int /*transa*/, int /*transb*/, int /*m*/, int /*n*/, int /*k*/,
                   void* /*alpha*/, void* a, int lda, void* b, int ldb, void* /*beta*/, void* c,
                   int ldc) {
  return float_product(*static_cast<BlasHandle*>(handle), a, lda, b, ldb, c, ldc);
}

int cublasSgemmStridedBatched(void* handle, int /*transa*/, int /*transb*/, int /*m*/, int /*n*/,
                              int /*k*/, void* /*alpha*/, void* a, int lda, long long /*stride_a*/,
                              void* b, int ldb, long long /*stride_b*/, void* /*beta*/, void* c,
                              int ldc) {
  return float_product(*static_cast<BlasHandle*>(handle), a, lda, b, ldb, c, ldc);
}

int cublasGemmEx(void* handle, int /*transa*/, int /*transb*/, int /*m*/, int /*n*/, int /*k*/,
                 void* /*alpha*/, void* a, cudaDataType a_type, int lda, void* b,
                 cudaDataType b_type, int ldb, void* /*beta*/, void* c, cudaDataType c_type,
                 int ldc) {
  return product(*static_cast<BlasHandle*>(handle),
                 {{a, {a_type, lda}}, {b, {b_type, ldb}}, {c, {c_type, ldc}}});
}

int cublasGemmStridedBatchedEx(void* handle, int /*transa*/, int /*transb*/, int /*m*/, int /*n*/,
                               int /*k*/, void* /*alpha*/, void* a, cudaDataType a_type, int lda,
                               long long /*stride_a*/, void* b, cudaDataType b_type, int ldb,
                               long long /*stride_b*/, void* /*beta*/, void* c, cudaDataType c_type,
                               int ldc) {
  return product(*static_cast<BlasHandle*>(handle),
                 {{a, {a_type, lda}}, {b, {b_type, ldb}}, {c, {c_type, ldc}}});
}

int cublasLtMatrixLayoutCreate(void** layout, cudaDataType type, std::uint64_t /*rows*/,
                               std::uint64_t /*columns*/, std::int64_t leading_dimension) {
  *layout = new MatrixLayout{type, leading_dimension};
  return 0;
}

int cublasLtMatrixLayoutDestroy(void* layout) {
  delete static_cast<MatrixLayout*>(layout);
  return 0;
}

int cublasLtMatmulDescCreate(void** description) {
  *description = &machine();  // Any handle but null.
  return 0;
}

int cublasLtMatmulPreferenceCreate(void** preference) {
  return cublasLtMatmulDescCreate(preference);
}

[[gnu::alias("cublasSetMathMode")]] int cublasLtMatrixLayoutSetAttribute();
[[gnu::alias("cublasSetMathMode")]] int cublasLtMatmulDescSetAttribute();
[[gnu::alias("cublasSetMathMode")]] int cublasLtMatmulDescDestroy();
[[gnu::alias("cublasSetMathMode")]] int cublasLtMatmulPreferenceSetAttribute();
[[gnu::alias("cublasSetMathMode")]] int cublasLtMatmulPreferenceDestroy();

int cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, void* /*description*/, void* /*a*/,
                                   void* /*b*/, void* /*c*/, void* /*d*/, void* /*preference*/,
                                   int /*wanted*/, void* /*results*/, int* found) {
  *found = 1;
  return 0;
}

int cublasLtMatmul(void* /*handle*/, void* /*description*/, void* /*alpha*/, void* a,
                   void* a_layout, void* b, void* b_layout, void* /*beta*/, void* /*c*/,
                   void* /*c_layout*/, void* d, void* d_layout, void* /*algorithm*/,
                   void* workspace, std::size_t /*workspace_bytes*/, cudaStream_t stream) {
  const auto layout = [](void* handle) { return *static_cast<MatrixLayout*>(handle); };
  return product({stream, workspace},
                 {{a, layout(a_layout)}, {b, layout(b_layout)}, {d, layout(d_layout)}});
}

}  // extern "C"

}  // namespace pinna::null_cuda
