// Tries each knob alone, then all together, and at the end takes back whatever was not needed.
#include <fmt/core.h>

#include <array>

#include "takt/devices.hpp"
#include "takt/display.hpp"
#include "takt/error.hpp"
#include "tuning/changes.hpp"
#include "tuning/edits.hpp"
#include "tuning/knobs.hpp"

namespace takt {
namespace {

// In the order of Knob.
constexpr std::array searches{tune_priorities, tune_offsets, tune_chunks,
                              tune_partitions, tune_devices, tune_cuts};

void turn(Judge& judge, std::size_t knob, Judged& best) {
  if (!best.passes() && judge.may_turn(static_cast<Knob>(knob))) searches.at(knob)(judge, best);
}

void turn_all(Judge& judge, Judged& best) {
  constexpr int most_rounds = 3;
  for (int round = 0; round < most_rounds; ++round) {
    const double before = best.badness;
    for (std::size_t knob = 0; knob < searches.size(); ++knob) turn(judge, knob, best);
    if (best.badness == before) return;
  }
}

Judged search(Judge& judge, const Judged& start) {
  std::vector<Judged> alone;
  for (std::size_t knob = 0; knob < searches.size(); ++knob) {
    Judged turned = start;
    turn(judge, knob, turned);
    if (turned.passes()) return turned;
    if (turned.badness < start.badness) alone.push_back(std::move(turned));
  }
  Judged best = start;
  for (Judged& together : alone) {
    turn_all(judge, together);
    if (together.badness < best.badness) best = std::move(together);
    if (best.passes()) break;
  }
  return best;
}

// Why a change stays even if the set would pass without it; empty for any other.
std::string purpose_of(const Difference& difference, const TaskSet& original,
                       const TuneOptions& options) {
  if (difference.knob == Knob::priorities && has_too_many_levels(original, options)) {
    return "there were more priorities than levels";
  }
  if (difference.knob != Knob::devices || !options.devices) return {};
  return options.devices == DeviceGoal::energy ? "for the least energy" : "for a balanced load";
}

void check_device_goal(const TaskSet& set, DeviceGoal goal) {
  if (device_count(set) == 1) {
    throw InputError(fmt::format("the platform {} has one GPU, so there is nothing to assign",
                                 set.platform.name));
  }
  for (const Platform& device : set.platform.devices) {
    if (goal == DeviceGoal::energy && !device.power) {
      throw InputError(fmt::format(
          "the device {} has no 'power' model; takt calibrate --power measures one", device.name));
    }
  }
}

void undo_what_is_not_needed(Judge& judge, const TaskSet& original, Judged& best) {
  for (bool undone = true; undone;) {
    undone = false;
    for (const Difference& difference : differences(original, best.set)) {
      if (!purpose_of(difference, original, judge.options()).empty()) continue;
      TaskSet without = best.set;
      difference.undo(without);
      const double badness = judge.badness(without);
      if (judge.stopped()) return;
      if (badness > best.badness) continue;
      best = {std::move(without), badness};
      undone = true;
    }
  }
}

constexpr const char* undecided =
    "it may not be needed: the search was stopped before it could tell";

// What gets worse when the set loses one change.
std::string harm_in(const TaskSet& without, const Bounds& tuned, Method method) {
  const auto bounds = try_analyze(without, {.method = method});
  if (!bounds) return "without it the set cannot be analysed";
  for (std::size_t i = 0; i < without.tasks.size(); ++i) {
    const Task& task = without.tasks[i];
    const TaskBound& bound = bounds->tasks[i];
    if (meets_deadline(task, bound) || bound.worst == tuned.tasks[i].worst) continue;
    if (!bound.worst) return fmt::format("without it {} has no bound", task.name);
    return fmt::format("without it {} takes {} against a deadline of {}", task.name,
                       display(*bound.worst), display(task.deadline));
  }
  for (std::size_t i = 0; i < without.chains.size(); ++i) {
    if (meets_latency(without.chains[i], bounds->chains[i])) continue;
    return fmt::format("without it the chain {} is too slow", without.chains[i].name);
  }
  return undecided;
}

}  // namespace

Tuning tune(const TaskSet& set, const TuneOptions& options) {
  Tuning tuning{set, analyze(set, {.method = options.method})};
  const bool folds = Judge(options).may_turn(Knob::priorities) && has_too_many_levels(set, options);
  if (options.devices) check_device_goal(set, *options.devices);
  if (!folds && !options.devices && schedulable(set, tuning.bounds)) return tuning;

  const TuneOptions quick = without_futile_search(set, options);
  Judge judge(quick);
  Judged start = folds ? fold_priorities(judge, set) : Judged{set, judge.badness(set)};
  if (options.devices) tune_devices(judge, start);
  Judged best = search(judge, start);
  // The other changes may have made room for a better assignment.
  if (options.devices && !start.passes() && best.passes()) tune_devices(judge, best);
  undo_what_is_not_needed(judge, set, best);
  if (best.passes()) {
    coarsen_cuts(judge, set, best.set);
    undo_what_is_not_needed(judge, set, best);
  }
  tuning.set = std::move(best.set);
  tuning.bounds = analyze(tuning.set, {.method = options.method});
  for (const Difference& difference : differences(set, tuning.set)) {
    // Each reason costs an analysis, so past the time limit only the first few get one.
    constexpr std::size_t always_explained = 8;
    std::string why = purpose_of(difference, set, options);
    if (why.empty() && (tuning.changes.size() < always_explained || judge.goes_on())) {
      TaskSet without = tuning.set;
      difference.undo(without);
      why = harm_in(without, tuning.bounds, quick.method);
    }
    tuning.changes.push_back({difference.what, why.empty() ? undecided : why});
  }
  return tuning;
}

}  // namespace takt
