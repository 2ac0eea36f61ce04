#include "simulator/virtual_core.hpp"

#include "takt/error.hpp"

namespace takt {

std::unique_ptr<Server> virtual_core(const TaskSet&, const Plan&, std::size_t, const Scenario&) {
  throw InputError("CPU stages are not supported");
}

}  // namespace takt
