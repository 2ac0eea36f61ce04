#pragma once

#include "loop/state.hpp"
#include "takt/board.hpp"
#include "takt/executor.hpp"

namespace takt::loop {

// A loop's constants and the sizes of its rings. The caller supplies the memory.
Setup setup_for(const TaskSet& set, std::size_t device, dispatch::BoardStorage& board,
                const ExecutorOptions& options);

}  // namespace takt::loop
