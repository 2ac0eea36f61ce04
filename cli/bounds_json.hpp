#pragma once

#include <optional>
#include <string>

#include "takt/tuning.hpp"

namespace takt::cli {

// The line that `analyze --json` prints for a set, with the terms of one task's bound if asked.
std::string bounds_json(const TaskSet& set, const Bounds& bounds, Duration analysis_time,
                        std::optional<std::size_t> explained = {},
                        const AnalysisOptions& options = {});

// The line that `tune --json` prints.
std::string tuning_json(const Tuning& tuning, const Headroom& room);

}  // namespace takt::cli
