#include "tuning/edits.hpp"
#include "tuning/judge.hpp"

namespace takt {
namespace {

class Margins {
 public:
  Margins(const TaskSet& set, const TuneOptions& options)
      : set_(set), judge_(options), passes_(judge_.passes(set)) {}

  // A factor is searched for as if it were the time that 1 us becomes.
  template <class Scale>
  std::optional<double> factor(Scale scale) {
    constexpr Duration unit = 1_us;
    const auto found =
        search(passes_ ? unit : 1_ns, passes_ ? scaled_up(unit, most_headroom) + 1_ns : unit,
               [&](TaskSet& set, Duration scaled) { scale(set, ratio(scaled, unit)); });
    if (!found) return std::nullopt;
    return ratio(*found, unit);
  }

  std::optional<Duration> shortest_period(std::size_t index) {
    const Task& task = set_.tasks[index];
    if (task.best_effort || task.released_by) return std::nullopt;
    return search(passes_ ? task.period : task.period * 100, passes_ ? Duration{} : task.period,
                  [&](TaskSet& set, Duration period) { set_period(set, index, period); });
  }

 private:
  template <class Edit>
  std::optional<Duration> search(Duration good, Duration bad, Edit edit) {
    if (judge_.stopped()) return std::nullopt;
    const auto found = furthest_passing(good, bad, [&](Duration value) {
      TaskSet changed = set_;
      edit(changed, value);
      return judge_.passes(changed);
    });
    return judge_.stopped() ? std::nullopt : found;
  }

  const TaskSet& set_;
  Judge judge_;
  bool passes_;
};

}  // namespace

Headroom headroom(const TaskSet& set, const TuneOptions& options) {
  Margins margins(set, options);
  Headroom room;
  room.together = margins.factor([](TaskSet& changed, double factor) {
    for (Task& task : changed.tasks) scale_times(task, factor);
  });
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    TaskHeadroom& task = room.tasks.emplace_back();
    task.shortest_period = margins.shortest_period(i);
    for (std::size_t s = 0; s < set.tasks[i].stages.size(); ++s) {
      task.stages.push_back(margins.factor([&](TaskSet& changed, double factor) {
        scale_times(changed.tasks[i].stages[s], factor);
      }));
    }
  }
  return room;
}

}  // namespace takt
