// What the tests on a real card share.
#pragma once

#include <string>

#include "takt/executor.hpp"

namespace takt::testing {

// This card's calibration: the file that TAKT_PLATFORM names, or else a fresh one.
const Platform& card_platform();

// A spec's one task set, on that platform. Stages may lack a wcet.
TaskSet on_this_card(const std::string& yaml);

// The task `urgent`, and below it `mine`, whose stage `work` and other keys a test chooses.
TaskSet beside_urgent(const std::string& stage, const std::string& keys = "period: 10ms",
                      const std::string& urgent_keys = "period: 503us");

// Runs the set with synthetic stages, as `takt run` does.
Recording run_synthetic(const TaskSet& set, Duration duration);

// Checks that no job of the run exceeds its bound, and says why if one does. Returns bound ÷ worst
// job for each task that has both.
std::vector<double> check_bounds(const Recording& run);

// A line for each task, and for the worst broken assumptions.
void print_run(const Recording& run);

double median(std::vector<double> values);

}  // namespace takt::testing
