#pragma once

#include <functional>

#include "cuda/runtime.hpp"
#include "takt/task_set.hpp"

namespace takt::cuda {

// Where kernels run: the whole GPU, or a partition of its SMs.
class Place {
 public:
  virtual ~Place() = default;

  // Makes its context the calling thread's, until the thread enters another place.
  virtual void enter() const = 0;

  // A stream that does not wait for the default one. `priority` is in CUDA's numbering.
  virtual OwnedStream make_stream(int priority) const = 0;

  // For capturing. Where it can, it makes any use of the default stream meanwhile an error.
  virtual OwnedStream make_capture_stream() const { return make_stream(0); }

  virtual int sms() const = 0;
};

std::unique_ptr<Place> whole_gpu(int ordinal);

// The place of a partition of the set at hand, or of none.
using Places = std::function<const Place&(std::optional<std::size_t> partition)>;

}  // namespace takt::cuda
