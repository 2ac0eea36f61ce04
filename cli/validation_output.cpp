#include "validation_output.hpp"

#include <fmt/core.h>

#include "bounds_view.hpp"
#include "table.hpp"
#include "takt/display.hpp"

namespace takt::cli {
namespace {

std::vector<std::string> comparison(const std::string& name, const std::optional<Duration>& worst,
                                    const std::optional<Duration>& bound,
                                    const std::string& failure) {
  const bool both = worst && bound && *worst > Duration{};
  std::string verdict = both ? "holds" : "not tested";
  if (!bound) verdict = "no bound";
  return {name, worst ? display(*worst) : "-", bound_text(bound),
          both ? fmt::format("{:.2f}", ratio(*bound, *worst)) : "-",
          failure.empty() ? verdict : failure};
}

void print_comparisons(const Recording& run, const Bounds& bounds, const Validation& validation) {
  Table table("<>>><", {"", "worst", "bound", "bound/worst", "verdict"});
  for (std::size_t i = 0; i < run.tasks.size(); ++i) {
    if (run.set.tasks[i].best_effort) continue;
    const Distribution& response = run.tasks[i].response;
    const std::int64_t over = validation.tasks[i].over_bound;
    table.add(comparison(
        run.set.tasks[i].name, response.count() > 0 ? std::optional(response.most()) : std::nullopt,
        bounds.tasks[i].worst,
        over == 0
            ? ""
            : fmt::format("VIOLATED by {}{} jobs", run.all_jobs_kept ? "" : "at least ", over)));
  }
  for (std::size_t i = 0; i < run.chains.size(); ++i) {
    const auto add = [&](const char* what, const std::optional<Duration>& worst,
                         const std::optional<Duration>& bound) {
      table.add(comparison(run.set.chains[i].name + what, worst, bound,
                           worst && bound && *worst > *bound ? "VIOLATED" : ""));
    };
    add(" (reaction)", run.chains[i].reaction, bounds.chains[i].reaction);
    add(" (data age)", run.chains[i].data_age, bounds.chains[i].data_age);
  }
  fmt::print("\n");
  table.print();
}

void print_violation(const Recording& run, const Plan& plan, const Violation& violation,
                     Duration bound) {
  const Job& job = violation.job;
  const std::string& task = run.set.tasks[job.task].name;
  if (violation.ended) {
    fmt::print("\nJob {} of {} took {}", job.number, task, display(job.response()));
  } else {
    fmt::print("\nA job of {} had not ended after {}", task, display(job.response()));
  }
  fmt::print(", {} over its bound.\n", display(job.response() - bound));
  for (const Breach& cause : violation.causes) {
    fmt::print("  Broken assumption: {}.\n", describe(run.set, plan, cause));
  }
  if (violation.causes.empty()) {
    fmt::print(
        "  No assumption was seen to break, so this is a bug in takt. Please report it, with the "
        "run saved by -o.\n");
  }
}

}  // namespace

void print_validation(const Recording& run, const Bounds& bounds, const Validation& validation) {
  constexpr std::size_t most_shown = 3;  // for each task
  print_comparisons(run, bounds, validation);
  const Plan plan = lower(run.set);
  std::int64_t checked = 0;
  std::size_t unbounded = 0;
  for (std::size_t i = 0; i < run.tasks.size(); ++i) {
    const std::optional<Duration>& bound = bounds.tasks[i].worst;
    if (!bound) {
      unbounded += run.set.tasks[i].best_effort ? 0 : 1;
      continue;
    }
    checked += run.tasks[i].response.count();
    const std::vector<Violation>& violations = validation.tasks[i].violations;
    for (std::size_t k = 0; k < std::min(most_shown, violations.size()); ++k) {
      print_violation(run, plan, violations[k], *bound);
    }
  }
  if (!validation.holds()) {
    fmt::print("\nNOT VALID: a bound was exceeded.\n");
  } else if (unbounded > 0) {
    fmt::print("\nNOT VALID: {} of the tasks have no bound; `takt analyze` says why.\n", unbounded);
  } else if (checked == 0) {
    fmt::print("\nNOT VALID: the run has no job to check.\n");
  } else {
    fmt::print("\nAll {} {} jobs kept their bounds{}.\n", checked,
               run.measured ? "measured" : "simulated",
               met_deadlines(run) ? "" : ", but NOT ALL MET THEIR DEADLINES");
  }
}

}  // namespace takt::cli
