#include "fake_cuda/runtime.hpp"

#include <cuda_runtime_api.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name
struct CUstream_st {};

namespace {

constexpr int gpus = 2;
constexpr int pinned = -1;
constexpr int pageable = -2;

struct Allocation {
  std::vector<std::byte> bytes;
  int home = pinned;
};

std::mutex mutex;
std::map<const std::byte*, Allocation, std::greater<>> allocations;
bool linked = true;
std::array<bool, gpus> reaches_peer{};
thread_local int current = 0;

int home_of(const void* pointer, std::size_t size = 1) {
  const std::scoped_lock lock(mutex);
  const auto* start = static_cast<const std::byte*>(pointer);
  const auto found = allocations.lower_bound(start);
  if (found == allocations.end()) return pageable;
  return start + size <= found->first + found->second.bytes.size() ? found->second.home : pageable;
}

cudaError_t allocate(void** pointer, std::size_t size, int home) {
  const std::scoped_lock lock(mutex);
  std::vector<std::byte> bytes(size);
  *pointer = bytes.data();
  allocations[static_cast<std::byte*>(*pointer)] = {std::move(bytes), home};
  return cudaSuccess;
}

cudaError_t release(void* pointer) {
  const std::scoped_lock lock(mutex);
  allocations.erase(static_cast<std::byte*>(pointer));
  return cudaSuccess;
}

// Anything else would be wrong, or would hold up the calling thread.
bool is_direct(int to, int from, cudaMemcpyKind kind) {
  if (kind == cudaMemcpyHostToDevice) return to >= 0 && from == pinned;
  if (kind == cudaMemcpyDeviceToHost) return to == pinned && from >= 0;
  return to >= 0 && from >= 0 && reaches_peer.at(from);
}

}  // namespace

void takt::testing::set_fake_link(bool present) {
  linked = present;
  reaches_peer = {};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are in another style
cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= gpus) return cudaErrorInvalidDevice;
  current = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* possible, int device, int peer) {
  *possible = linked && device != peer ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  if (!linked || peer == current) return cudaErrorInvalidDevice;
  if (reaches_peer.at(current)) return cudaErrorPeerAccessAlreadyEnabled;
  reaches_peer.at(current) = true;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
  return allocate(pointer, size, current);
}
cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned /*flags*/) {
  return allocate(pointer, size, pinned);
}
cudaError_t cudaFree(void* pointer) {
  return release(pointer);
}
cudaError_t cudaFreeHost(void* pointer) {
  return release(pointer);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const int home = home_of(pointer);
  attributes->device = home;
  attributes->type = home == pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
  if (home == pageable) attributes->type = cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (stream == nullptr || !is_direct(home_of(to, size), home_of(from, size), kind)) {
    return cudaErrorInvalidValue;
  }
  std::memcpy(to, from, size);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t size, cudaStream_t /*stream*/) {
  std::memset(to, value, size);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/, int /*level*/) {
  *stream = new CUstream_st;
  return cudaSuccess;
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return stream != nullptr ? cudaSuccess : cudaErrorInvalidResourceHandle;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return cudaStreamQuery(stream);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  *value = 1;
  return cudaSuccess;
}
cudaError_t cudaGetDriverEntryPointByVersion(const char* /*name*/, void** /*function*/,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*found*/) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGetLastError() {
  return cudaSuccess;
}
const char* cudaGetErrorString(cudaError_t /*error*/) {
  return "the fake runtime refused it";
}
const char* cudaGetErrorName(cudaError_t /*error*/) {
  return "fake";
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
