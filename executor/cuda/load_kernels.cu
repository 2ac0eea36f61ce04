// The synthetic loads that stand in for a task's kernels under the dispatch loop.
#include "cuda/kernels.hpp"
#include "takt/tiles.cuh"

namespace takt::cuda {
namespace {

constexpr int threads = 512;

__device__ void spin(std::int64_t ns) {
  if (threadIdx.x != 0) return;
  for (const std::int64_t end = gpu_clock() + ns; gpu_clock() < end;) {
  }
}

// Four independent chains keep an SM's issue slots full.
__device__ float multiply_add(unsigned rounds) {
  float a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
  for (unsigned i = 0; i < rounds; ++i) {
    a = a * 0.999F + 1;
    b = b * 0.999F + 1;
    c = c * 0.999F + 1;
    d = d * 0.999F + 1;
  }
  return a + b + c + d;
}

// Each warp starts somewhere new in a buffer far larger than the cache, so the time is DRAM's
// whatever ran before.
__device__ float read_memory(unsigned reads, unsigned tile, const LoadMemory& memory) {
  const std::size_t mask = memory.size / sizeof(float4) - 1;
  const auto salt = __shfl_sync(~0U, static_cast<unsigned>(clock()), 0);
  const std::size_t first =
      mix(std::uint64_t{salt} << 32U | (tile * threads + threadIdx.x / 32)) * 32 + threadIdx.x % 32;
  float sum = 0;
  for (unsigned i = 0; i < reads; ++i) {
    const float4 value =
        __ldcg(static_cast<const float4*>(memory.data) + ((first + i * 32ULL) & mask));
    sum += value.x + value.y + value.z + value.w;
  }
  return sum;
}

template <Load Kind>
__global__ void __launch_bounds__(threads)
    synthetic(Tiles tiles, unsigned count, unsigned each, unsigned longer, LoadMemory memory) {
  for_each_tile(tiles, count, [&](unsigned tile) {
    const unsigned units = each + (tile < longer ? 1 : 0);
    float result = 0;
    if constexpr (Kind == Load::timed) spin(units);
    if constexpr (Kind == Load::compute) result = multiply_add(units);
    if constexpr (Kind == Load::memory) result = read_memory(units, tile, memory);
    if (result < 0)
      *static_cast<float*>(memory.data) = result;  // never, but the compiler cannot know
  });
}

auto kernel_of(Load load) {
  if (load == Load::timed) return synthetic<Load::timed>;
  return load == Load::memory ? synthetic<Load::memory> : synthetic<Load::compute>;
}

}  // namespace

int load_blocks(const Call& call, Load load) {
  return load == Load::timed ? call.sms : resident_blocks(call, kernel_of(load), threads);
}

void launch_load(const Call& call, const LoadSize& size, const LoadMemory& memory) {
  kernel_of(size.load)<<<load_blocks(call, size.load), threads, 0, call.stream>>>(
      call.tiles, size.tiles, static_cast<unsigned>(size.units / size.tiles),
      static_cast<unsigned>(size.units % size.tiles), memory);
}

}  // namespace takt::cuda
