#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cufft.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "models.hpp"

namespace perception {
namespace {

constexpr int threads = 256;
constexpr int input_size = 4096;
constexpr unsigned candidate_count = 1U << 19U;

// Success is 0 for the runtime, cuBLAS and cuFFT alike.
void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA library returned " + std::to_string(status));
}

template <class T>
std::shared_ptr<T> on_device(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, cudaFree};
}

template <class T>
std::shared_ptr<T> pinned(std::size_t count) {
  T* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  std::fill_n(memory, count, T{});
  return {memory, cudaFreeHost};
}

// In [-1, 1).
__host__ __device__ float noise(std::uint32_t a, std::uint32_t b) {
  std::uint32_t x = a * 2654435761U + b * 2246822519U;
  x = (x ^ x >> 15U) * 3266489917U;
  return static_cast<float>(x >> 8U) * 0x1p-23F - 1;
}

__device__ unsigned element() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void take_input(float* to, const float* from, const FrameInfo* info) {
  to[element()] = from[element()] * info->gain;
}

template <class T>
__global__ void expand(T* to, const float* input, const FrameInfo* info) {
  to[element()] = input[element() % input_size] + noise(element(), info->number);
}

__global__ void random_weights(__half* to, float scale) {
  to[element()] = scale * noise(element(), 7);
}

__global__ void activate(__half2* values) {
  values[element()] = __hmax2(values[element()], __half2{});
}

__global__ void taper(float* values, float scale) {
  values[element()] *= scale * (1 + 0.1F * noise(element(), 3));
}

// Sums of integers do not depend on their order, so neither does the hash.
__global__ void hash_words(unsigned long long* sum, const std::uint32_t* words, unsigned count) {
  unsigned long long mine = 0;
  for (unsigned i = element(); i < count; i += gridDim.x * blockDim.x)
    mine += words[i] * (2ULL * i + 1);
  for (int distance = 16; distance > 0; distance /= 2)
    mine += __shfl_down_sync(~0U, mine, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, mine);
}

__global__ void publish(unsigned long long* to, unsigned long long* sum) {
  *to = *sum;
  *sum = 0;
}

// Each thread settles one candidate control input by fixed-point iteration.
__global__ void solve(float* candidates) {
  float u = noise(element(), 1);
  for (int step = 0; step < 600; ++step) u = u * (1.5F - 0.5F * u * u);
  candidates[element()] = u;
}

// A slot has its own input and result. The rest is scratch that all share, since a task's jobs run
// one at a time.
class SensorModel : public Model {
 public:
  explicit SensorModel(int slots)
      : sensed_(pinned<float>(slots * input_size)), digests_(pinned<unsigned long long>(slots)) {
    check(cudaMemset(sum_.get(), 0, sizeof *sum_));
    check(cudaDeviceSynchronize());
  }

  void sense(int slot, std::uint32_t frame) override {
    for (int i = 0; i < input_size; ++i) sensed_.get()[slot * input_size + i] = noise(frame, i);
  }

  std::uint64_t digest(int slot) const override { return digests_.get()[slot]; }

 protected:
  template <class T>
  void load(cudaStream_t stream, int slot, const FrameInfo* info, T* to, unsigned count) {
    take_input<<<input_size / threads, threads, 0, stream>>>(
        input_.get(), sensed_.get() + slot * input_size, info);
    expand<<<count / threads, threads, 0, stream>>>(to, input_.get(), info);
  }

  void store(cudaStream_t stream, int slot, const void* output, std::size_t bytes) {
    hash_words<<<512, threads, 0, stream>>>(sum_.get(), static_cast<const std::uint32_t*>(output),
                                            bytes / 4);
    publish<<<1, 1, 0, stream>>>(digests_.get() + slot, sum_.get());
  }

 private:
  std::shared_ptr<float> sensed_;
  std::shared_ptr<unsigned long long> digests_;
  std::shared_ptr<float> input_ = on_device<float>(input_size);
  std::shared_ptr<unsigned long long> sum_ = on_device<unsigned long long>(1);
};

class CameraNetwork : public SensorModel {
 public:
  explicit CameraNetwork(int slots) : SensorModel(slots) {
    check(cublasCreate(&blas_));
    // Uniform weights of this size keep the activations from dying out or overflowing.
    random_weights<<<layers * width / threads * width, threads>>>(weights_.get(),
                                                                  std::sqrt(6.0F / width));
    check(cudaDeviceSynchronize());
  }
  ~CameraNetwork() override { cublasDestroy(blas_); }

  void enqueue(cudaStream_t stream, int slot, const FrameInfo* info) override {
    check(cublasSetStream(blas_, stream));
    // Without a workspace of its own, cuBLAS would allocate one inside the graph.
    check(cublasSetWorkspace(blas_, workspace_.get(), workspace_size));
    __half* in = activations_.get();
    __half* out = in + values;
    load(stream, slot, info, in, values);
    const float one = 1;
    const float zero = 0;
    for (unsigned layer = 0; layer < layers; ++layer, std::swap(in, out)) {
      check(cublasGemmEx(blas_, CUBLAS_OP_N, CUBLAS_OP_N, width, batch, width, &one,
                         weights_.get() + layer * width * width, CUDA_R_16F, width, in, CUDA_R_16F,
                         width, &zero, out, CUDA_R_16F, width, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT));
      activate<<<values / 2 / threads, threads, 0, stream>>>(reinterpret_cast<__half2*>(out));
    }
    store(stream, slot, in, values * sizeof(__half));
  }

 private:
  static constexpr unsigned layers = 32;
  static constexpr unsigned width = 2048;
  static constexpr unsigned batch = 4096;
  static constexpr unsigned values = width * batch;
  static constexpr std::size_t workspace_size = 32U << 20U;

  cublasHandle_t blas_ = nullptr;
  std::shared_ptr<char> workspace_ = on_device<char>(workspace_size);
  std::shared_ptr<__half> weights_ = on_device<__half>(layers * width * width);
  std::shared_ptr<__half> activations_ = on_device<__half>(2 * values);
};

class Radar : public SensorModel {
 public:
  explicit Radar(int slots) : SensorModel(slots) {
    check(cufftPlan2d(&plan_, chirps, samples, CUFFT_C2C));
  }
  ~Radar() override { cufftDestroy(plan_); }

  // A range-Doppler map, filtered and transformed back, a few times over.
  void enqueue(cudaStream_t stream, int slot, const FrameInfo* info) override {
    check(cufftSetStream(plan_, stream));
    auto* cube = reinterpret_cast<cufftComplex*>(cube_.get());
    load(stream, slot, info, cube_.get(), floats);
    for (int pass = 0; pass < 4; ++pass) {
      check(cufftExecC2C(plan_, cube, cube, pass % 2 == 0 ? CUFFT_FORWARD : CUFFT_INVERSE));
      taper<<<floats / threads, threads, 0, stream>>>(cube_.get(), 1.0F / samples);
    }
    store(stream, slot, cube, floats * sizeof(float));
  }

 private:
  static constexpr unsigned chirps = 2048;
  static constexpr unsigned samples = 2048;
  static constexpr unsigned floats = 2 * chirps * samples;

  cufftHandle plan_ = 0;
  std::shared_ptr<float> cube_ = on_device<float>(floats);
};

}  // namespace

std::uint64_t Model::run_unscheduled(const FrameInfo& info) {
  const std::shared_ptr<FrameInfo> block = pinned<FrameInfo>(1);
  *block = info;
  sense(0, info.number);
  enqueue(nullptr, 0, block.get());
  check(cudaDeviceSynchronize());
  return digest(0);
}

Controller::Controller() : candidates_(on_device<float>(candidate_count)) {}

void Controller::enqueue(cudaStream_t stream) {
  solve<<<candidate_count / threads, threads, 0, stream>>>(candidates_.get());
}

std::unique_ptr<Model> make_camera_network(int slots) {
  return std::make_unique<CameraNetwork>(slots);
}
std::unique_ptr<Model> make_radar(int slots) {
  return std::make_unique<Radar>(slots);
}

}  // namespace perception
