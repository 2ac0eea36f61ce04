#include "servers.hpp"

namespace takt {

std::unique_ptr<RealServer> thread_server(const ServerContext&, std::size_t) {
  throw InputError("CPU and engine stages cannot be run");
}

Binding synthetic_host_stage(const Stage&) {
  throw InputError("CPU and engine stages cannot be run");
}

void calibrate_threads(const CalibrationOptions&, Calibration&) {}

}  // namespace takt
