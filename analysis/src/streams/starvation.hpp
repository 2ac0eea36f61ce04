// Older blocks on an SM can starve younger ones, whatever their priorities.
#pragma once

#include "streams/model.hpp"

namespace takt::streams {

// Fills in each kernel's lives, each stream's exposure and starvation, and the densest stream.
void add_starvation(Process& process);

}  // namespace takt::streams
