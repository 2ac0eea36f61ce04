// Bounds as a person reads them, for any command that has analysed a set.
#pragma once

#include <optional>
#include <string>

#include "takt/analysis.hpp"

namespace takt::cli {

// Such as "perception: preemptive, priority order, on h100".
std::string heading_of(const TaskSet& set);

// The time, or "none".
std::string bound_text(const std::optional<Duration>& bound);

// One line, which also says if it rests on a platform that was not measured.
std::string verdict_of(const TaskSet& set, const Bounds& bounds);

// The tables of tasks and chains, and why any task has no bound.
void print_bound_tables(const TaskSet& set, const Bounds& bounds);

// The heading, the tables, the assumptions and the verdict.
void print_bounds(const TaskSet& set, const Bounds& bounds);

}  // namespace takt::cli
