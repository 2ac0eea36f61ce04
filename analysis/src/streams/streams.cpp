#include "streams/streams.hpp"

#include "takt/error.hpp"

namespace takt {

Bounds stream_bounds(const TaskSet&, const Plan&) {
  throw InputError("streams are not supported");
}

Explanation explain_streams(const TaskSet&, const Plan&, std::size_t) {
  throw InputError("streams are not supported");
}

std::unique_ptr<Server> virtual_streams(const TaskSet&, const Plan&, std::size_t, const Scenario&) {
  throw InputError("streams are not supported");
}

}  // namespace takt
