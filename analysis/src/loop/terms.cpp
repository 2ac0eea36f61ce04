// A sporadic bound, split into the parts of its worst busy window.
#include <fmt/core.h>

#include <algorithm>

#include "loop/sporadic.hpp"
#include "takt/display.hpp"

namespace takt {
namespace {

using Kind = Term::Kind;

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class Terms {
 public:
  Terms(const TaskSet& set, const Plan& plan, std::size_t task)
      : set_(set),
        plan_(plan),
        task_(task),
        demands_(demands_of(set, plan)),
        supply_(supply_of(set, plan.resources.front())) {}

  Explanation run() && {
    const std::optional<Duration> bound = sporadic_bounds(set_, plan_).tasks[task_].worst;
    const Response alone = response_of(demands_, supply_, task_, &window_);
    if (!bound || !alone.worst) return {};
    // A task that is analysed alone has more of the work budget to itself.
    window_.excess += *bound - *alone.worst;
    add_release();
    add_own_work();
    add_blocking();
    add_interference();
    add_overheads();
    return std::move(explanation_);
  }

 private:
  void add(Kind kind, std::string source, Duration time) {
    if (time != Duration{}) explanation_.terms.push_back({kind, std::move(source), time});
  }

  void add_release() {
    if (window_.jobs[task_] == 0) return;
    const Duration jitter = set_.tasks[task_].jitter;
    add(Kind::jitter, "late release", jitter);
    add(Kind::overhead, "signal from the host", demands_[task_].jitter - jitter);
    elapsed_ = window_.arrival + demands_[task_].jitter;
  }

  void add_own_work() {
    if (window_.jobs[task_] == 0) return;
    Duration once{};
    for (const Case& piece : plan_.cases_of(task_)) once += piece.wcet;
    add(Kind::own_work, set_.tasks[task_].name, once);
    add(Kind::own_work, "retries", demands_[task_].work.wcet - once);
  }

  void add_blocking() {
    if (!window_.blocker) return add(Kind::overhead, "waking the loop", window_.blocking);
    const Case& piece = longest_uninterrupted(plan_.cases_of(*window_.blocker));
    add(Kind::blocking, case_name(set_, piece) + (piece.checkpoint ? ", until its checkpoint" : ""),
        window_.blocking);
  }

  void add_interference() {
    const std::size_t first = explanation_.terms.size();
    for (std::size_t i = 0; i < demands_.size(); ++i) {
      const std::int64_t jobs = std::max<std::int64_t>(0, window_.jobs[i] - (i == task_ ? 1 : 0));
      add(Kind::interference,
          fmt::format("{}, {}", set_.tasks[i].name,
                      counted(jobs, i == task_ ? "earlier job" : "job")),
          demands_[i].work.wcet * jobs);
    }
    std::ranges::stable_sort(std::span{explanation_.terms}.subspan(first), std::greater{},
                             &Term::time);
  }

  void add_overheads() {
    std::int64_t handoffs = 0;
    for (std::size_t i = 0; i < demands_.size(); ++i) {
      handoffs += window_.jobs[i] * demands_[i].work.pieces;
    }
    add(Kind::overhead, counted(handoffs, "handoff"), supply_.handoff * handoffs);
    add(Kind::overhead, "preemptions", window_.preemptions);
    add(Kind::overhead, "idle before protected releases", window_.holds);
    add(Kind::overhead, "ends of epochs", window_.epoch_gaps);
    add(Kind::interference, "other processes", window_.absences);
    add(Kind::overhead, "closed form for what was not examined", window_.excess);
    add(Kind::elapsed, "of the above, before the job's release", Duration{} - elapsed_);
    if (elapsed_ > Duration{}) {
      explanation_.notes.push_back(fmt::format(
          "The worst job is released {} after the GPU becomes busy with the work above.",
          display(elapsed_)));
    }
  }

  const TaskSet& set_;
  const Plan& plan_;
  std::size_t task_;
  std::vector<Demand> demands_;
  Supply supply_;
  Window window_;
  Duration elapsed_;
  Explanation explanation_;
};

}  // namespace

Explanation explain_sporadic(const TaskSet& set, const Plan& plan, std::size_t task) {
  return Terms(set, plan, task).run();
}

}  // namespace takt
