#include "cuda/streams/streams.hpp"

namespace takt::cuda {

void prepare_environment() {}

std::vector<std::unique_ptr<Place>> partition_places(const TaskSet&, int) {
  throw InputError("partitions cannot be run");
}

std::unique_ptr<RealServer> stream_server(const ServerContext&, std::size_t, const Place&,
                                          const StageWork&) {
  throw InputError("streams cannot be run");
}

void bind_synthetic_streams(Program&, const Places&, const std::shared_ptr<LargeBuffer>&) {}

void calibrate_streams(const CalibrationOptions&, Calibration&) {}

}  // namespace takt::cuda
