#include "witness_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "table.hpp"
#include "takt/units.hpp"

namespace takt::cli {

// Times are exact, because such schedules turn on single nanoseconds.
void print_witness(const TaskSet& set, const Witness& witness) {
  constexpr std::size_t most_steps = 20;
  const Plan plan = lower(set);
  const auto task_of = [&](const Step& step) -> const Task& {
    return set.tasks[plan.cases[step.case_index].task];
  };
  const auto arrival_of = [&](const Step& step) {
    return task_of(step).offset + task_of(step).period * step.job;
  };
  const auto text = [](Instant time) { return to_text(time - Instant{}); };

  const Step& last = witness.back();
  const std::size_t skipped = witness.size() - std::min(witness.size(), most_steps);
  fmt::print("\nJob {} of {} takes {} against a deadline of {} in this schedule{}:\n\n", last.job,
             task_of(last).name, to_text(last.end - Instant{} - arrival_of(last)),
             to_text(task_of(last).deadline),
             skipped > 0 ? fmt::format(", after {} earlier steps", skipped) : "");
  Table table("<>>>>>", {"stage", "job", "arrives", "released", "starts", "ends"});
  for (const Step& step : std::span{witness}.subspan(skipped)) {
    const Case& piece = plan.cases[step.case_index];
    const bool first = plan.tasks[piece.task].first_case == step.case_index;
    table.add({case_name(set, piece), std::to_string(step.job),
               first ? to_text(arrival_of(step)) : "", first ? text(step.release) : "",
               text(step.start), text(step.end)});
  }
  table.print();
}

}  // namespace takt::cli
