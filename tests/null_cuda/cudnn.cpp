// cuDNN's backend API as a store of attributes, with one engine that accepts any graph. The numbers
// are those of cuDNN 9's enumerations.

#include <map>
#include <string>

#include "null_cuda/machine.hpp"
#include "null_cuda/operators.hpp"
#include "null_cuda/streams.hpp"

namespace pinna::null_cuda {
namespace {

constexpr int kCudnnAllocationFailed = 4004;
constexpr int kCudnnExecutionFailed = 5000;
constexpr int kExecutionPlan = 5;

enum ValueType {
  kHandle = 0,
  kBoolean = 2,
  kInt64 = 3,
  kDouble = 5,
  kPointer = 6,
  kDescriptor = 15,
  kChar = 24,
  kFraction = 26
};

enum Attribute {
  kKnobChoices = 302,
  kEngineCount = 802,
  kKnobs = 1302,
  kNumericalNotes = 1303,
  kBehaviourNotes = 1305
};

struct Descriptor {
  int kind;
  std::map<int, std::string> attributes = {};
};

std::int64_t bytes_of(int type) {
  if (type == kBoolean || type == kChar) return 1;
  if (type == kHandle || type == kInt64 || type == kDouble || type == kPointer) return 8;
  return type == kFraction ? 16 : 4;
}

// An attribute that was never set is a zero, or an empty list. There is one engine.
std::string default_of(int name, int type) {
  if (name == kKnobChoices || name == kKnobs || name == kNumericalNotes ||
      name == kBehaviourNotes) {
    return {};
  }
  std::string value(bytes_of(type), '\0');
  if (name == kEngineCount) value.front() = 1;
  return value;
}

}  // namespace

extern "C" {

// The handle is its stream.
int cudnnCreate(cudaStream_t** handle) {
  const Lock lock = enter_context();
  if (check_no_capture(__func__) != cudaSuccess || allocation_fails()) {
    return kCudnnAllocationFailed;
  }
  *handle = new cudaStream_t();
  return 0;
}

int cudnnSetStream(cudaStream_t* handle, cudaStream_t stream) {
  *handle = stream;
  return 0;
}

int cudnnGetStream(const cudaStream_t* handle, cudaStream_t* stream) {
  *stream = *handle;
  return 0;
}

void cudnnGetLastErrorString(char* text) {
  *text = '\0';
}

int cudnnBackendCreateDescriptor(int kind, void** descriptor) {
  *descriptor = new Descriptor{kind};
  return 0;
}

int cudnnBackendDestroyDescriptor(void* descriptor) {
  delete static_cast<Descriptor*>(descriptor);
  return 0;
}

int cudnnBackendSetAttribute(void* descriptor, int name, int type, std::int64_t length,
                             const char* values) {
  if (type == kDescriptor) return 0;
  static_cast<Descriptor*>(descriptor)->attributes[name].assign(values, length * bytes_of(type));
  return 0;
}

int cudnnBackendGetAttribute(void* descriptor, int name, int type, std::int64_t wanted,
                             std::int64_t* length, char* values) {
  const auto& attributes = static_cast<Descriptor*>(descriptor)->attributes;
  const std::string held = attributes.contains(name) ? attributes.at(name) : default_of(name, type);
  if (length != nullptr) *length = std::ssize(held) / bytes_of(type);
  if (values != nullptr && type != kDescriptor) held.copy(values, wanted * bytes_of(type));
  return 0;
}

int cudnnBackendFinalize(void* descriptor) {
  if (static_cast<Descriptor*>(descriptor)->kind != kExecutionPlan) return 0;
  if (capturing() != 0) violation("a cuDNN plan built during a capture");
  if (is_attending()) count(&Counts::plans);
  return 0;
}

int cudnnBackendExecute(const cudaStream_t* handle) {
  return enqueue(*handle) == cudaSuccess ? 0 : kCudnnExecutionFailed;
}

int cudnnBatchNormalizationForwardInference(const cudaStream_t* handle) {
  return cudnnBackendExecute(handle);
}

int cudnnSetRNNDescriptor_v8() {
  violation("the null runtime lacks cuDNN's recurrent layers");
  return kCudnnExecutionFailed;
}

}  // extern "C"

}  // namespace pinna::null_cuda
