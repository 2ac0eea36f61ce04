#include "pipeline/pipeline.hpp"

#include "takt/error.hpp"

namespace takt {

Bounds pipeline_bounds(const TaskSet&, const Plan&, const AnalysisOptions&) {
  throw InputError("pipelines are not supported");
}

Explanation explain_pipeline(const TaskSet&, const Plan&, std::size_t, const AnalysisOptions&) {
  throw InputError("pipelines are not supported");
}

ChainBound chain_bound(const TaskSet&, const Chain&, const std::vector<TaskBound>&) {
  throw InputError("chains are not supported");
}

}  // namespace takt
