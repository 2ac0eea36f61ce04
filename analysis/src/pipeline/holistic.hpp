// Bounds from the analyses of a single resource, with each visit as a sporadic task of its own
// whose jitter is the span between its earliest and its latest release.
#pragma once

#include "pipeline/model.hpp"
#include "takt/analysis.hpp"

namespace takt::pipeline {

// Whether that is the only analysis of the resource, or one that can beat bound_visit on it.
bool wants_holistic(const Model& model, std::size_t resource);

// For each visitor of the resource, from its earliest release.
Bounds holistic_bounds(const Model& model, std::span<const Lateness> lateness,
                       std::size_t resource);

}  // namespace takt::pipeline
