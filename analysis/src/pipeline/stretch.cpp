// Going back from the last visit to end, through the predecessor that the host learnt of last,
// gives a path along which some visit is always under way. The stretch is no longer than the path's
// fixed times, its retries, and the rivals' work during its visits. On each resource that work is
// at most
//
//   - what the visits suffer one by one;
//   - for each rival, what it can execute in the whole window, given its latest end;
//   - on a core, for the rivals above taken together, what they can release in a window of that
//     length: nothing less urgent delays them there, so the core cannot bunch their work up.
//
// The second treats a rival's suspensions as jitter of its response less its cost. The third treats
// the task's own suspensions as execution.
#include "pipeline/stretch.hpp"

namespace takt::pipeline {

Stretch::Stretch(const Model& model, std::span<const VisitBound> bounds,
                 std::span<const std::size_t> members, std::span<const Duration> spans) {
  const std::size_t first = model.graphs[model.visits[members.front()].task].first;
  std::vector<Duration> path(bounds.size());
  Duration retries{};
  for (const std::size_t v : members) {
    const Visit& visit = model.visits[v];
    const VisitBound& bound = bounds[v - first];
    Duration before{};
    for (const std::size_t u : visit.after) before = std::max(before, path[u - first]);
    path[v - first] = capped(before + bound.fixed + visit.news);
    fixed_ = std::max(fixed_, path[v - first]);
    // Visits along a path draw on one budget.
    retries = std::max(retries, visit.retries);

    Stay& stay = stay_on(model, visit.resource, bound);
    stay.delay = capped(stay.delay + less(bound.time, bound.fixed + visit.retries));
    if (!spans.empty()) stay.span = spans[v - first];
  }
  fixed_ = capped(fixed_ + retries);
}

Stretch::Stay& Stretch::stay_on(const Model& model, std::size_t resource, const VisitBound& bound) {
  const std::vector<Rival>& rivals = bound.contest.rivals;
  const auto known = std::ranges::find(stays_, resource, &Stay::resource);
  if (known == stays_.end()) {
    const bool core = model.plan.resources[resource].kind == ResourceKind::core;
    return stays_.emplace_back(Stay{.resource = resource, .core = core, .rivals = rivals});
  }
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    Rival& sum = known->rivals[i];
    sum.share = capped(sum.share + rivals[i].share);
    // The surcharges depend on the visit.
    sum.cost = std::max(sum.cost, rivals[i].cost);
    sum.spread = std::max(sum.spread, rivals[i].spread);
  }
  return *known;
}

Duration Stretch::Stay::delay_in(Duration window, std::int64_t jobs) const {
  window = std::min(window, span);
  Duration each{};
  Duration together{};
  for (const Rival& rival : rivals) {
    const Duration share = std::min(times(jobs, rival.share), rival.executed_in(window));
    each = capped(each + share);
    together = capped(together + (core && rival.above ? rival.released_in(window) : share));
  }
  return std::min({times(jobs, delay), each, together});
}

Duration Stretch::length(std::int64_t jobs, Duration tail, Duration limit) const {
  const Duration base = less(times(jobs, fixed_), tail);
  const Duration open = least_window(base, less(limit, tail), [&](Duration window) {
    Duration needed = base;
    for (const Stay& stay : stays_) needed = capped(needed + stay.delay_in(window, jobs));
    return needed;
  });
  return capped(open + tail);
}

}  // namespace takt::pipeline
