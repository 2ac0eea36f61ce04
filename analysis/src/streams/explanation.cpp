// A bound on plain streams split into its parts, and the missing fact that costs it most.
#include <fmt/core.h>

#include <algorithm>

#include "streams/solution.hpp"
#include "streams/streams.hpp"
#include "takt/display.hpp"
#include "takt/partitions.hpp"

namespace takt {
namespace {

using Kind = Term::Kind;
using streams::Argument;

std::string_view in_words(Argument argument) {
  switch (argument) {
    case Argument::side_by_side:
      return "The GPU always has room for this task's kernels, so they run side by side with the "
             "others.";
    case Argument::in_turn:
      return "Less urgent blocks get in before each of this task's kernels, and each more urgent "
             "kernel cuts a wave short.";
    case Argument::by_area:
      return "Less urgent blocks get in before each of this task's kernels, and the others count "
             "for the room that they take or leave unused.";
    case Argument::any_order:
    case Argument::busy_period:
      break;
  }
  return "Priority gives this task nothing that can be relied on: it may wait for the work of "
         "every other.";
}

std::vector<Term> terms_of(const TaskSet& set, const Plan& plan, const streams::Best& best,
                           streams::Responses assumed) {
  std::vector<Term> terms;
  const auto add = [&](Kind kind, std::string source, Duration time) {
    if (time != Duration{}) terms.push_back({kind, std::move(source), time});
  };
  const streams::Stream& own = *best.account.own;
  const std::string& name = set.tasks[own.task].name;
  const std::int64_t earlier = best.window.jobs - 1;
  Duration alone{};
  for (const Case& of : plan.cases_of(own.task)) alone += of.wcet;
  alone = std::min(alone, best.account.own_cost);

  add(Kind::jitter, "late release", own.jitter);
  add(Kind::own_work, name, alone);
  add(Kind::own_work, own.retries > 0 ? "sharing the GPU, and retries" : "sharing the GPU",
      best.account.own_cost - alone);
  add(Kind::overhead, "launch, and gaps between kernels", own.gaps);
  const streams::Breakdown parts = break_down(best.account, assumed, best.window);
  for (const streams::Share& share : parts.blocking) {
    add(Kind::blocking, "blocks of " + case_name(set, plan.cases[share.case_index]), share.time);
  }
  for (const streams::Share& share : parts.rivals) {
    add(Kind::interference, set.tasks[share.stream->task].name, share.time);
  }
  for (const streams::Share& share : parts.starving) {
    add(Kind::interference, "older warps of " + case_name(set, plan.cases[share.case_index]),
        share.time);
  }
  add(Kind::interference, "other processes", parts.absences);
  add(Kind::interference, name + ", earlier jobs", (best.account.own_cost + own.gaps) * earlier);
  add(Kind::elapsed, "of the above, before the job's release", *own.period * -earlier);
  return terms;
}

// A key that a stage may leave out, and a harmless value for it.
struct Fact {
  std::string_view key;
  bool (*fill)(Stage&, const TaskSet&, int sms);
};

template <class T>
bool fill(std::optional<T>& value, T with) {
  if (value) return false;
  value = with;
  return true;
}

constexpr int typical_threads = 256;
constexpr int typical_registers = 32;
constexpr int typical_waves = 8;

bool fill_shape(Stage& stage, const TaskSet& set, int sms) {
  Shape& shape = stage.shape;
  if (shape.blocks) return false;
  fill(shape.threads, typical_threads);
  fill(shape.registers, typical_registers);
  fill(shape.shared_memory, Bytes{});
  fill(shape.block_time, scaled_up(stage.wcet, 1.0 / typical_waves));
  const int held = empty_sm(set.platform).holds(block_needs(set.platform, shape));
  if (held > 0) shape.blocks = std::int64_t{sms} * held * typical_waves;
  return held > 0;
}

bool fill_block_time(Stage& stage, const TaskSet& /*set*/, int /*sms*/) {
  // The analysis raises it to the kernel's time for a wave.
  return stage.shape.blocks && fill(stage.shape.block_time, 1_ns);
}

bool fill_needs(Stage& stage, const TaskSet& /*set*/, int /*sms*/) {
  Shape& shape = stage.shape;
  if (!shape.blocks) return false;
  const bool threads = fill(shape.threads, typical_threads);
  const bool registers = fill(shape.registers, typical_registers);
  return fill(shape.shared_memory, Bytes{}) || threads || registers;
}

bool fill_load(Stage& stage, const TaskSet& /*set*/, int /*sms*/) {
  if (!stage.shape.blocks || stage.load != Load::unknown) return false;
  stage.load = Load::compute;
  return true;
}

constexpr std::array facts{
    Fact{"shape ('blocks' and the rest)", fill_shape}, Fact{"'block_time'", fill_block_time},
    Fact{"'threads', 'registers' and 'shared_memory'", fill_needs}, Fact{"'load'", fill_load}};

// Each fact is tried for all tasks, and then for each task alone if there are not too many.
std::optional<std::string> costliest_gap(const TaskSet& set, const Plan& plan, std::size_t task,
                                         std::optional<Duration> bound) {
  constexpr std::size_t most_tried_alone = 32;
  if (set.platform.sms == 0) return std::nullopt;
  const int sms = sms_of(set, plan.resources.front());
  std::optional<std::string> note;
  const auto attempt = [&](const Fact& fact, std::optional<std::size_t> only) {
    TaskSet filled = set;
    bool changed = false;
    for (const Case& of : plan.cases) {
      if (only && of.task != *only) continue;
      changed |= fact.fill(filled.tasks[of.task].stages[of.first_stage], set, sms);
    }
    const auto found = changed ? stream_bounds(filled, plan).tasks[task].worst : std::nullopt;
    if (!found || (bound && *found >= *bound)) return;
    bound = found;
    note = fmt::format(
        "The missing fact that costs most is the {} of {} kernels. With favourable values the "
        "bound would be {}.",
        fact.key, only ? set.tasks[*only].name + "'s" : "all tasks'", display(*found));
  };
  for (const Fact& fact : facts) {
    for (std::size_t i = 0; i < set.tasks.size() && set.tasks.size() <= most_tried_alone; ++i) {
      attempt(fact, i);
    }
    attempt(fact, std::nullopt);
  }
  return note;
}

}  // namespace

Explanation explain_streams(const TaskSet& set, const Plan& plan, std::size_t task) {
  Explanation explanation;
  if (set.tasks[task].best_effort) return explanation;
  const std::optional<Duration> bound = stream_bounds(set, plan).tasks[task].worst;
  if (bound) {
    const std::vector<streams::Process> processes = streams::model_of(set, plan);
    const streams::Solution solution = solve(set.platform, processes, set.tasks.size());
    const streams::Best& best = *solution.best[task];
    explanation.terms = terms_of(set, plan, best, solution.assumed);
    explanation.notes.emplace_back(in_words(best.account.argument));
  }
  if (auto note = costliest_gap(set, plan, task, bound)) explanation.notes.push_back(*note);
  return explanation;
}

}  // namespace takt
