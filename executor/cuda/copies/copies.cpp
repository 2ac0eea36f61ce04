#include "cuda/copies/copies.hpp"

namespace takt::cuda {

std::unique_ptr<RealServer> copy_server(const ServerContext&, std::size_t, const Place&) {
  throw InputError("copies cannot be run");
}

void bind_synthetic_copies(Program&) {}

void calibrate_copies(const CalibrationOptions&, Calibration&) {}

}  // namespace takt::cuda
