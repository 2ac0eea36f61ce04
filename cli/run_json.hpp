// The --json lines of simulate, run and validate.
#pragma once

#include "takt/validation.hpp"

namespace takt::cli {

void print_json(const Recording& run);

// The same, with each task's bound and violations.
void print_json(const Recording& run, const Bounds& bounds, const Validation& validation);

}  // namespace takt::cli
