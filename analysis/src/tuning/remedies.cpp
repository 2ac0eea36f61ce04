#include "takt/remedies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "takt/names.hpp"
#include "takt/units.hpp"
#include "tuning/edits.hpp"
#include "tuning/judge.hpp"

namespace takt {
namespace {

constexpr std::size_t most_rivals = 3;

class Search {
 public:
  Search(const TaskSet& set, std::size_t task, const TuneOptions& options)
      : set_(set),
        index_(task),
        task_(set.tasks[task]),
        // Hundreds of analyses follow, each of which should stay within a budget.
        method_(options.method == Method::exact ? Method::automatic : options.method),
        judge_(options) {}

  std::vector<Remedy> run() && {
    raise_priority();
    divide_others();
    change_policy();
    change_order();
    lessen_jitter();
    shorten(index_);
    for (const std::size_t rival : heaviest_rivals()) {
      shorten(rival);
      slow_down(rival);
    }
    relax_deadline();
    if (found_.empty()) shorten_all();
    return std::move(found_);
  }

 private:
  // Offers the value nearest to `bad` for which `edit` makes the task pass.
  template <class Value, class Edit, class Describe>
  void least_change(Value good, Value bad, Edit edit, Describe describe) {
    const auto edited = [&](Value value) {
      TaskSet changed = set_;
      edit(changed, value);
      return changed;
    };
    const auto value = furthest_passing(good, bad, [&](Value each) {
      const TaskSet changed = edited(each);
      const auto bounds = judge_.bounds(changed, method_);
      return bounds && meets_deadline(changed.tasks[index_], bounds->tasks[index_]);
    });
    if (value) offer(describe(*value), edited(*value));
  }

  bool offer(std::string change, TaskSet changed) {
    auto bounds = judge_.bounds(changed, method_);
    if (!bounds || !meets_deadline(changed.tasks[index_], bounds->tasks[index_])) return false;
    found_.push_back({std::move(change), std::move(changed), std::move(*bounds)});
    return true;
  }

  void raise_priority() {
    std::vector<const Task*> above;
    for (const Task& other : set_.tasks) {
      if (&other == &task_ || other.best_effort || other.priority < task_.priority) continue;
      above.push_back(&other);
    }
    if (above.empty()) return;
    std::ranges::stable_sort(above, {}, &Task::priority);
    least_change<std::int64_t>(
        std::ssize(above) - 1, -1,
        [&](TaskSet& set, std::int64_t rank) {
          const int passed = above[rank]->priority;
          for (Task& other : set.tasks) other.priority += other.priority > passed ? 1 : 0;
          set.tasks[index_].priority = passed + 1;
        },
        [&](std::int64_t rank) {
          return fmt::format("raise its priority above that of {}", above[rank]->name);
        });
  }

  bool may_block(const Task& other) const {
    return &other != &task_ && (other.best_effort || other.priority < task_.priority ||
                                order_of(set_, other) != Order::priority);
  }

  // Stages that may block the task and run longer than `limit` at a stretch, longest first.
  std::vector<std::pair<const Task*, const Stage*>> blockers_over(Duration limit) const {
    std::vector<std::pair<const Task*, const Stage*>> blockers;
    for (const Task& other : set_.tasks) {
      const Policy policy = policy_of(set_, other);
      for (const Stage& stage : other.stages) {
        if (may_block(other) && can_be_divided(stage, policy) &&
            stretch_of(stage, policy) > limit) {
          blockers.emplace_back(&other, &stage);
        }
      }
    }
    std::ranges::stable_sort(blockers, std::greater{}, [&](const auto& each) {
      return stretch_of(*each.second, policy_of(set_, *each.first));
    });
    return blockers;
  }

  std::string describe_division(Duration limit) const {
    const auto blockers = blockers_over(limit);
    const auto [task, stage] = blockers.front();
    Stage divided = *stage;
    limit_stretch(divided, policy_of(set_, *task), limit);
    const std::string name = task->name + "/" + stage->name;
    std::string text =
        divided.pieces.empty()
            ? fmt::format("give {} a checkpoint of {}", name, to_text(limit))
            : fmt::format("cut {} into {} equal pieces", name, divided.pieces.size());
    if (blockers.size() == 1) return text;
    return fmt::format("{}, and limit {} more to {} at a stretch", text, blockers.size() - 1,
                       to_text(limit));
  }

  void divide_others() {
    const auto blockers = blockers_over({});
    if (blockers.empty()) return;
    const auto [task, stage] = blockers.front();
    const Duration longest = stretch_of(*stage, policy_of(set_, *task));
    // Very fine pieces may cost more in handoffs than they save, so start from the coarse end.
    const std::size_t before = found_.size();
    for (Duration limit = longest; limit.ns > longest.ns / max_pieces + 1; limit.ns /= 2) {
      if (found_.size() > before) return;
      least_change(
          Duration{limit.ns / 2}, limit,
          [&](TaskSet& set, Duration stretch) { limit_blockers(set, stretch); },
          [&](Duration stretch) { return describe_division(stretch); });
    }
  }

  void limit_blockers(TaskSet& set, Duration stretch) const {
    for (std::size_t i = 0; i < set.tasks.size(); ++i) {
      if (!may_block(set_.tasks[i])) continue;
      for (Stage& stage : set.tasks[i].stages) {
        limit_stretch(stage, policy_of(set_, set_.tasks[i]), stretch);
      }
    }
  }

  // An executor serves one process.
  bool may_change_policy() const {
    return !task_.partition &&
           std::ranges::all_of(set_.tasks, [](const Task& task) { return task.process.empty(); });
  }

  // Offers the policy alone or, if `with_more`, together with a priority or with cuts.
  bool offer_policy(Policy policy, bool with_more) {
    const std::string change = fmt::format("use policy: {}", name_of(policy));
    TaskSet changed = set_;
    changed.policy = policy;
    if (!with_more) return offer(change, std::move(changed));
    Search further(changed, index_, judge_.options());
    further.raise_priority();
    if (further.found_.empty()) further.divide_others();
    if (further.found_.empty()) return false;
    found_.push_back(std::move(further.found_.front()));
    found_.back().change.insert(0, change + ", and ");
    return true;
  }

  // Offers the first policy that will do, since each asks more of the application than the last.
  // An imported set starts on streams, where often no one change helps.
  void change_policy() {
    if (set_.policy == Policy::preemptive || !may_change_policy()) return;
    for (const bool with_more : {false, true}) {
      if (with_more && !found_.empty()) return;
      if (set_.policy == Policy::streams && offer_policy(Policy::non_preemptive, with_more)) return;
      if (offer_policy(Policy::preemptive, with_more)) return;
    }
  }

  void change_order() {
    if (task_.partition) return;
    if (set_.policy == Policy::streams || std::ranges::any_of(set_.tasks, &Task::protect)) return;
    for (const Order order : {Order::priority, Order::edf}) {
      if (order == set_.order) continue;
      TaskSet changed = set_;
      changed.order = order;
      offer(fmt::format("use order: {}", name_of(order)), std::move(changed));
    }
  }

  void lessen_jitter() {
    if (task_.jitter == Duration{}) return;
    least_change(
        Duration{}, task_.jitter,
        [&](TaskSet& set, Duration jitter) { set.tasks[index_].jitter = jitter; },
        [](Duration jitter) {
          return fmt::format("bring its jitter down to {}", to_text(jitter));
        });
  }

  void shorten(std::size_t task) {
    least_change<std::int64_t>(
        99, 0,
        [&](TaskSet& set, std::int64_t percent) {
          scale_times(set.tasks[task], static_cast<double>(100 - percent) / 100);
        },
        [&](std::int64_t percent) {
          return fmt::format("make {} {}% shorter",
                             task == index_ ? "its own stages" : set_.tasks[task].name, percent);
        });
  }

  void shorten_all() {
    least_change<std::int64_t>(
        99, 0,
        [&](TaskSet& set, std::int64_t percent) {
          for (Task& task : set.tasks) scale_times(task, static_cast<double>(100 - percent) / 100);
        },
        [](std::int64_t percent) { return fmt::format("make every stage {}% shorter", percent); });
  }

  void slow_down(std::size_t task) {
    const Task& rival = set_.tasks[task];
    if (rival.best_effort || rival.released_by) return;
    least_change(
        rival.period * 10, rival.period,
        [&](TaskSet& set, Duration period) { set_period(set, task, period); },
        [&](Duration period) {
          return fmt::format("lengthen the period of {} to {}", rival.name, to_text(period));
        });
  }

  void relax_deadline() {
    const auto bounds = judge_.bounds(set_, method_);
    if (!bounds || !bounds->tasks[index_].worst) return;
    // Under EDF a later deadline also gives a later bound.
    least_change(
        std::min(*bounds->tasks[index_].worst, 1'000'000_s) * 64, task_.deadline,
        [&](TaskSet& set, Duration deadline) { set.tasks[index_].deadline = deadline; },
        [](Duration deadline) {
          return fmt::format("relax its deadline to {}", to_text(deadline));
        });
  }

  // By the work that each brings within the task's deadline.
  std::vector<std::size_t> heaviest_rivals() const {
    std::vector<std::pair<double, std::size_t>> weighed;
    for (std::size_t i = 0; i < set_.tasks.size(); ++i) {
      const Task& other = set_.tasks[i];
      if (i == index_) continue;
      Duration work{};
      for (const Stage& stage : other.stages) work += stage.wcet;
      const bool once = other.best_effort || other.priority < task_.priority;
      const std::int64_t jobs = once ? 1 : ceil_div(task_.deadline, other.period);
      weighed.emplace_back(-ratio(work, task_.deadline) * static_cast<double>(jobs), i);
    }
    std::ranges::sort(weighed);
    weighed.resize(std::min(weighed.size(), most_rivals));
    std::vector<std::size_t> rivals(weighed.size());
    std::ranges::transform(weighed, rivals.begin(), [](const auto& each) { return each.second; });
    return rivals;
  }

  const TaskSet& set_;
  std::size_t index_;
  const Task& task_;
  Method method_;
  Judge judge_;
  std::vector<Remedy> found_;
};

}  // namespace

std::vector<Remedy> remedies(const TaskSet& set, std::size_t task, const TuneOptions& options) {
  if (meets_deadline(set.tasks[task], analyze(set, {.method = options.method}).tasks[task]))
    return {};
  return Search(set, task, without_futile_search(set, options)).run();
}

}  // namespace takt
