#pragma once

#include "takt/validation.hpp"

namespace takt::cli {

// Each bound beside its worst job, each violation with its cause, and the verdict.
void print_validation(const Recording& run, const Bounds& bounds, const Validation& validation);

}  // namespace takt::cli
