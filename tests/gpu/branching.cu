#include "gpu/branching.hpp"
#include "takt/regroup.cuh"

namespace takt::testing {
namespace {

constexpr int chains = 8;

struct Item {
  int index;
  float values[chains];
};

// The two paths cost the same, and differ enough that the compiler cannot merge them.
__device__ __forceinline__ void damp(Item& item, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (float& value : item.values) value = fmaf(value, 0.9999F, 0.25F);
  }
}

__device__ __forceinline__ void couple(Item& item, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < chains; i += 2) {
      item.values[i] = fmaf(item.values[i + 1], 0.01F, item.values[i]);
    }
    for (int i = 0; i < chains; i += 2) {
      item.values[i + 1] = fmaf(item.values[i], -0.01F, item.values[i + 1]);
    }
  }
}

template <bool Regroups>
__global__ void __launch_bounds__(branching_threads, 3) branching(Branching work) {
  Item item;
  item.index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  for (int i = 0; i < chains; ++i) item.values[i] = static_cast<float>((item.index & 8191) + i);
  int path = item.index < work.items ? work.paths[item.index] : no_item;
  for (int branch = 0; branch < work.branches; ++branch) {
    if constexpr (Regroups) {
      __shared__ RegroupSpace<Item, branching_threads> space;
      path = regroup(space, item, path, work.threshold);
    }
    if (path == 0) damp(item, work.rounds);
    if (path == 1) couple(item, work.rounds);
    if (path != no_item) path = __float_as_int(item.values[0]) & 1;
  }
  if (path == no_item) return;
  float sum = 0;
  for (const float value : item.values) sum += value;
  work.results[item.index] = sum;
}

}  // namespace

void launch_branching(Stream stream, const Branching& work) {
  const int blocks = (work.items + work.threads - 1) / work.threads;
  if (work.threshold == no_regrouping) {
    branching<false><<<blocks, work.threads, 0, stream>>>(work);
  } else {
    branching<true><<<blocks, work.threads, 0, stream>>>(work);
  }
}

}  // namespace takt::testing
