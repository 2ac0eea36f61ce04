// The application's own GPU code. It knows nothing of takt: each model enqueues on a stream.
#pragma once

#include <cstdint>
#include <memory>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name

namespace perception {

// What changes from frame to frame. A model reads it from device memory.
struct FrameInfo {
  std::uint32_t number = 0;
  float gain = 1;
};

class Model {
 public:
  virtual ~Model() = default;

  // Writes the sensor's data for that frame into the slot's pinned input buffer.
  virtual void sense(int slot, std::uint32_t frame) = 0;

  virtual void enqueue(CUstream_st* stream, int slot, const FrameInfo* info) = 0;

  // A hash of every bit of the slot's output, once its work has ended.
  virtual std::uint64_t digest(int slot) const = 0;

  // The digest that this frame gives with no scheduler involved.
  std::uint64_t run_unscheduled(const FrameInfo& info);
};

std::unique_ptr<Model> make_camera_network(int slots);  // layers of cuBLAS
std::unique_ptr<Model> make_radar(int slots);           // cuFFT

// One kernel that fills the GPU.
class Controller {
 public:
  Controller();
  void enqueue(CUstream_st* stream);

 private:
  std::shared_ptr<float> candidates_;
};

}  // namespace perception
