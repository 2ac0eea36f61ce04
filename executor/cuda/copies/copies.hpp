// The copy engines of a real card.
#pragma once

#include "cuda/place.hpp"
#include "gpu.hpp"

namespace takt::cuda {

std::unique_ptr<RealServer> copy_server(const ServerContext& context, std::size_t resource,
                                        const Place& place);

// Gives each unbound copy stage buffers of its own.
void bind_synthetic_copies(Program& program);

// Fills in the bandwidths and the latency of a copy.
void calibrate_copies(const CalibrationOptions& options, Calibration& calibration);

}  // namespace takt::cuda
