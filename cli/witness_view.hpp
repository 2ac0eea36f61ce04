#pragma once

#include "takt/witness.hpp"

namespace takt::cli {

// The steps that lead up to the miss.
void print_witness(const TaskSet& set, const Witness& witness);

}  // namespace takt::cli
