#include "takt/breach.hpp"

#include <fmt/core.h>

#include "takt/display.hpp"

namespace takt {

std::string describe(const TaskSet& set, const Plan& plan, const Breach& breach) {
  const Case* of = breach.case_index < 0 ? nullptr : &plan.cases[breach.case_index];
  const std::string stage = of != nullptr ? case_name(set, *of) : "a stage";
  const std::string task = of != nullptr ? set.tasks[of->task].name : "a task";
  const std::string seen = display(breach.seen);
  const std::string allowed = display_down(breach.allowed);
  switch (breach.kind) {
    case BreachKind::overrun:
      return fmt::format("{} ran for {}, over its wcet of {}", stage, seen, allowed);
    case BreachKind::slow_checkpoint:
      return fmt::format("{} took {} to give way, over its checkpoint of {}", stage, seen, allowed);
    case BreachKind::slow_handoff:
      return fmt::format("starting {} took {}, an overhead above the platform's {}", stage, seen,
                         allowed);
    case BreachKind::late_refill:
      return fmt::format(
          "the dispatch loop was relaunched late, so that {} waited {} and not {} (a cudaFree or "
          "another synchronising call in this process does that)",
          stage, seen, allowed);
    case BreachKind::late_release:
      return fmt::format("a late release: the host took {} to pass on {}, over the platform's {}",
                         seen, task, allowed);
    case BreachKind::early_trigger:
      return fmt::format(
          "{} was triggered {} sooner than its period and jitter allow, and deferred", task, seen);
    case BreachKind::throttling:
      return "the card was throttled";
    case BreachKind::other_process:
      return "another process used the card";
    case BreachKind::no_real_time:
      return fmt::format("the thread of {} could not be pinned to its core under SCHED_FIFO",
                         stage);
    case BreachKind::lost_records:
      break;
  }
  return "records were lost, so not every job was checked";
}

}  // namespace takt
