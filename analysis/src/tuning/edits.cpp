#include "tuning/edits.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

#include "takt/error.hpp"

namespace takt {
namespace {

// Times with three significant digits are numbered in order: 0 to 999 ns, then 900 a decade.
constexpr std::int64_t per_decade = 900;

Duration round_time(std::int64_t number) {
  Duration unit = 1_ns;
  for (; number >= 1000; number -= per_decade) unit = unit * 10;
  return unit * number;
}

// Of the latest round time that is not above `time`.
std::int64_t round_number(Duration time) {
  std::int64_t decades = 0;
  for (; time.ns >= 1000; time.ns /= 10) ++decades;
  return time.ns + decades * per_decade;
}

bool gives_way(const Stage& stage, Policy policy) {
  return policy == Policy::preemptive && stage.pieces.empty() && stage.checkpoint &&
         *stage.checkpoint < stage.wcet;
}

}  // namespace

std::optional<Bounds> try_analyze(const TaskSet& set, const AnalysisOptions& options) {
  try {
    return analyze(set, options);
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const std::overflow_error&) {
    return std::nullopt;
  }
}

std::optional<std::int64_t> furthest_passing(std::int64_t good, std::int64_t bad,
                                             const std::function<bool(std::int64_t)>& passes) {
  if (!passes(good)) return std::nullopt;
  while (std::abs(bad - good) > 1) {
    const std::int64_t middle = std::midpoint(good, bad);
    (passes(middle) ? good : bad) = middle;
  }
  return good;
}

std::optional<Duration> furthest_passing(Duration good, Duration bad,
                                         const std::function<bool(Duration)>& passes) {
  const std::int64_t good_number = round_number(good);
  const auto time_of = [&](std::int64_t number) {
    return number == good_number ? good : round_time(number);
  };
  const std::int64_t bad_number = good < bad ? round_number(bad - 1_ns) + 1 : round_number(bad);
  const auto found = furthest_passing(good_number, bad_number,
                                      [&](std::int64_t number) { return passes(time_of(number)); });
  if (!found) return std::nullopt;
  return time_of(*found);
}

void scale_times(Stage& stage, double factor) {
  const auto scaled = [factor](Duration time) {
    return time == Duration{} ? time : std::max(1_ns, scaled_up(time, factor));
  };
  if (stage.wcet == Duration{} && stage.size.count > 0) {
    stage.size.count = scaled({stage.size.count}).ns;
  }
  stage.wcet = scaled(stage.wcet);
  if (!stage.pieces.empty()) stage.wcet = {};
  for (Duration& piece : stage.pieces) {
    piece = scaled(piece);
    stage.wcet += piece;
  }
  stage.bcet = std::min(stage.bcet, stage.wcet);
  if (stage.shape.block_time) stage.shape.block_time = scaled(*stage.shape.block_time);
}

void scale_times(Task& task, double factor) {
  for (Stage& stage : task.stages) scale_times(stage, factor);
}

void set_period(TaskSet& set, std::size_t task, Duration period) {
  Task& changed = set.tasks[task];
  if (changed.deadline == changed.period) changed.deadline = period;
  changed.period = period;
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    if (set.tasks[i].released_by == task) set_period(set, i, period);
  }
}

Duration stretch_of(const Stage& stage, Policy policy) {
  if (gives_way(stage, policy)) return *stage.checkpoint;
  return stage.pieces.empty() ? stage.wcet : std::ranges::max(stage.pieces);
}

bool can_be_divided(const Stage& stage, Policy policy) {
  if (stage.kind != StageKind::kernel || stage.launch != Launch::graph) return false;
  // Profiling leaves a piece above the limit only where it is a single kernel.
  if (!stage.pieces.empty() && stage.max_piece && stretch_of(stage, policy) > *stage.max_piece) {
    return false;
  }
  return policy == Policy::preemptive || (policy == Policy::non_preemptive && !stage.shape.blocks);
}

void limit_stretch(Stage& stage, Policy policy, Duration limit) {
  if (!can_be_divided(stage, policy) || stretch_of(stage, policy) <= limit) return;
  const bool one_kernel = stage.shape.blocks && stage.pieces.empty() && !stage.max_piece;
  if (gives_way(stage, policy) || one_kernel) {
    stage.checkpoint = limit;
    return;
  }
  stage.checkpoint.reset();
  const std::int64_t count = std::min(ceil_div(stage.wcet, limit), max_pieces);
  stage.pieces.assign(count, Duration{stage.wcet.ns / count});
  for (std::int64_t i = 0; i < stage.wcet.ns % count; ++i) stage.pieces[i] += 1_ns;
  stage.max_piece = stage.pieces.front();
}

}  // namespace takt
