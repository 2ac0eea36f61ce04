// Stands in for cuda/ in a build without a CUDA toolkit.
#include "gpu.hpp"
#include "takt/error.hpp"

namespace takt {

std::unique_ptr<Gpu> open_gpu(int /*ordinal*/) {
  throw NoGpuError("this takt was built without a CUDA toolkit");
}

}  // namespace takt
