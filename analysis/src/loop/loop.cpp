#include "loop/loop.hpp"

#include "takt/error.hpp"

namespace takt {

Bounds loop_bounds(const TaskSet&, const Plan&, const AnalysisOptions&) {
  throw InputError("the dispatch loop cannot be analysed");
}

Explanation explain_loop(const TaskSet&, const Plan&, std::size_t, const AnalysisOptions&) {
  throw InputError("the dispatch loop cannot be analysed");
}

}  // namespace takt
