// Streams, events and graphs.

#include "null_cuda/streams.hpp"

#include <algorithm>
#include <utility>

#include "null_cuda/machine.hpp"
#include "null_cuda/operators.hpp"

struct CUevent_st {
  int device = 0;
  CUstream_st* stream = nullptr;
  std::uint64_t position = 0;
};

namespace pinna::null_cuda {
namespace {

thread_local CUstream_st* capturing_stream = nullptr;

// The default streams come first.
std::deque<CUstream_st>& streams() {
  static auto* const all = [] {
    auto* defaults = new std::deque<CUstream_st>;
    for (int device = 0; device < kMostDevices; ++device) defaults->push_back({device});
    return defaults;
  }();
  return *all;
}

cudaError_t wait_for(CUstream_st& stream, std::uint64_t position, const char* call) {
  if (const cudaError_t error = check_no_capture(call)) return error;
  count(&Counts::waits);
  reach(stream, position);
  return cudaSuccess;
}

cudaError_t describe_capture(cudaStream_t handle, cudaStreamCaptureStatus* status,
                             unsigned long long* id, cudaGraph_t* graph) {
  const Lock lock = enter_context();
  const CUstream_st& stream = stream_of(handle);
  *status = cudaStreamCaptureStatusNone;
  if (stream.graph == nullptr) return cudaSuccess;
  *status = stream.is_spoilt ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  if (id != nullptr) *id = stream.graph->id;
  if (graph != nullptr) *graph = stream.graph;
  return cudaSuccess;
}

}  // namespace

CUstream_st& stream_of(cudaStream_t handle) {
  const bool is_default =
      handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
  return is_default ? streams().at(thread_state().device) : *handle;
}

void reach(CUstream_st& stream, std::uint64_t position) {
  stream.reached = std::max(stream.reached, position);
  for (auto& transfers = stream.transfers;
       !transfers.empty() && transfers.front().position <= position; transfers.pop_front()) {
    transfers.front().finish();
  }
}

void reach_all_on(int device) {
  for (CUstream_st& stream : streams()) {
    if (stream.device == device) reach(stream, stream.queued);
  }
}

cudaError_t enqueue(cudaStream_t handle) {
  const Lock lock = enter_context();
  CUstream_st& stream = stream_of(handle);
  if (stream.device != thread_state().device) {
    violation("a launch on another device's stream");
    return fail(cudaErrorInvalidResourceHandle);
  }
  if (capturing_stream != nullptr && capturing_stream != &stream) {
    violation("a launch beside the capturing stream");
  }
  if (stream.graph == nullptr) {
    ++stream.queued;
    count(&Counts::launches);
  } else {
    stream.is_spoilt = stream.is_spoilt || std::exchange(machine().spoils_capture, false);
    if (stream.is_spoilt) return fail(cudaErrorStreamCaptureInvalidated);
    ++stream.graph->nodes;
  }
  note_launch();
  return cudaSuccess;
}

cudaError_t spoil(CUstream_st& stream, const char* call) {
  violation(std::string(call) + " during a capture");
  stream.is_spoilt = true;
  return fail(cudaErrorStreamCaptureUnsupported);
}

cudaError_t check_no_capture(const char* call) {
  const cudaStreamCaptureMode own = thread_state().capture_mode;
  if (own == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  for (CUstream_st& stream : streams()) {
    const bool forbids = stream.owner == std::this_thread::get_id()
                             ? stream.mode != cudaStreamCaptureModeRelaxed
                             : stream.mode == cudaStreamCaptureModeGlobal && own == stream.mode;
    if (stream.graph != nullptr && forbids) return spoil(stream, call);
  }
  return cudaSuccess;
}

unsigned long long capturing() {
  return capturing_stream != nullptr ? capturing_stream->graph->id : 0;
}

void run_or_record(std::function<void()> work) {
  if (capturing_stream == nullptr) return work();
  capturing_stream->graph->work.push_back(std::move(work));
}

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* handle, unsigned /*flags*/,
                                         int /*priority*/) {
  const Lock lock = enter_context();
  *handle = &streams().emplace_back(thread_state().device);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  const Lock lock = enter_context();
  CUstream_st& stream = stream_of(handle);
  if (stream.graph != nullptr) return spoil(stream, __func__);
  return wait_for(stream, stream.queued, __func__);
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  const Lock lock = enter_context();
  reach(stream_of(handle), stream_of(handle).queued);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t /*handle*/, cudaEvent_t /*event*/,
                                unsigned /*flags*/) {
  const Lock lock = enter_context();
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const Lock lock = enter_context();
  const int device = thread_state().device;
  for (CUstream_st& stream : streams()) {
    if (stream.graph != nullptr && stream.device == device) return spoil(stream, __func__);
  }
  count(&Counts::waits);
  reach_all_on(device);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  const Lock lock = enter_context();
  *event = new CUevent_st{thread_state().device};
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, 0);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const Lock lock = enter_context();
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  const Lock lock = enter_context();
  CUstream_st& stream = stream_of(handle);
  if (stream.device != event->device) {
    violation("an event recorded on another device");
    return fail(cudaErrorInvalidResourceHandle);
  }
  if (stream.graph != nullptr) violation("an event recorded during a capture");
  *event = {event->device, &stream, stream.queued};
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned /*flags*/) {
  return cudaEventRecord(event, handle);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Lock lock = enter_context();
  if (const cudaError_t error = check_no_capture(__func__)) return error;
  const bool is_reached = event->stream == nullptr || event->stream->reached >= event->position;
  return is_reached ? cudaSuccess : fail(cudaErrorNotReady);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Lock lock = enter_context();
  if (event->stream == nullptr) return cudaSuccess;
  return wait_for(*event->stream, event->position, __func__);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = 0;
  if (const cudaError_t error = cudaEventQuery(start)) return error;
  return cudaEventQuery(end);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, thread_state().capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return describe_capture(handle, status, nullptr, nullptr);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** /*dependencies*/,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edges*/,
#endif
                                     std::size_t* dependency_count) {
  if (dependency_count != nullptr) *dependency_count = 0;
  return describe_capture(handle, status, id, graph);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  const Lock lock = enter_context();
  if (handle == nullptr || handle->graph != nullptr) return fail(cudaErrorIllegalState);
  static unsigned long long last_id = 0;
  handle->graph = new CUgraph_st{++last_id};
  handle->mode = mode;
  handle->owner = std::this_thread::get_id();
  capturing_stream = handle;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  const Lock lock = enter_context();
  if (handle == nullptr || handle->graph == nullptr) return fail(cudaErrorIllegalState);
  capturing_stream = nullptr;
  *graph = std::exchange(handle->graph, nullptr);
  if (!std::exchange(handle->is_spoilt, false)) return cudaSuccess;
  delete std::exchange(*graph, nullptr);
  return fail(cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* /*nodes*/, std::size_t* size) {
  *size = graph->nodes;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  const Lock lock = enter_context();
  if (allocation_fails()) return fail(cudaErrorMemoryAllocation);
  count(&Counts::graph_captures);
  *executable = reinterpret_cast<cudaGraphExec_t>(new CUgraph_st(*graph));
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  const Lock lock = enter_context();
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return cudaGraphDestroy(reinterpret_cast<CUgraph_st*>(executable));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  const auto& graph = *reinterpret_cast<CUgraph_st*>(executable);
  {
    const Lock lock = enter_context();
    count(&Counts::graph_launches);
    count(&Counts::launches, graph.nodes);
    ++stream_of(handle).queued;
  }
  for (const auto& work : graph.work) work();
  return cudaSuccess;
}

}  // extern "C"

}  // namespace pinna::null_cuda
