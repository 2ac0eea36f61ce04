#pragma once

#include <string>

#include "takt/calibration.hpp"
#include "takt/distribution.hpp"

namespace takt {

// Adds the measurement to the calibration, and returns its figure: the worst sample with the
// margin, rounded up to 100 ns. Throws RunError if there are no samples.
Duration figure_from(const std::string& key, const Distribution& samples,
                     const CalibrationOptions& options, Calibration& calibration);

void announce(const CalibrationOptions& options, std::string_view experiment);

}  // namespace takt
