#include "pipeline/job_bound.hpp"

#include <numeric>

#include "pipeline/stretch.hpp"

namespace takt::pipeline {
namespace {

// Stretches take time in the square of a job's visits. Later visits are only added up.
constexpr std::size_t most_stretched_visits = 128;

// The most jobs in a row that are followed in search of the end of a backlog.
constexpr std::int64_t longest_backlog = 1024;

class ServiceAnalysis {
 public:
  ServiceAnalysis(const Model& model, std::size_t task, std::span<const VisitBound> bounds)
      : model_(model), graph_(model.graphs[task]), bounds_(bounds), spans_(graph_.count, endless) {}

  Service run() && {
    for (std::size_t v = graph_.first; v < graph_.end(); ++v) {
      const Visit& visit = model_.visits[v];
      Duration granted{};
      for (const std::size_t u : visit.after) granted = std::max(granted, known(u));
      service_.granted.push_back(granted);
      service_.known.push_back(capped(granted + bounds_[v - graph_.first].time + visit.news));
      if (v - graph_.first < most_stretched_visits) shorten(v);
      service_.end = std::max(service_.end, less(known(v), visit.news));
      service_.length = std::max(service_.length, known(v));
    }
    if (!graph_.hosted) service_.length = service_.end;
    return std::move(service_);
  }

 private:
  Duration known(std::size_t v) const { return service_.known[v - graph_.first]; }

  // A stretch gains only where a job comes back to a resource, or shares a budget of retries.
  void shorten(std::size_t v) {
    std::vector<std::size_t> path;
    for (std::size_t u = graph_.first; u <= v; ++u) {
      if (u == v || model_.precedes(u, v)) path.push_back(u);
    }
    const auto first_here = std::ranges::find(
        path, model_.visits[v].resource, [&](std::size_t u) { return model_.visits[u].resource; });
    const bool returns = *first_here != v;
    const bool retries = model_.visits[v].retries > Duration{} && path.size() > 1;
    if (returns) {
      Duration before{};
      for (auto u = path.begin(); u != first_here; ++u) before = std::max(before, known(*u));
      const Duration span = stretch_to(v, {first_here, path.end()}, before);
      if (graph_.sequence) spans_[v - graph_.first] = span;
    }
    if ((returns || retries) && first_here != path.begin()) stretch_to(v, path, {});
  }

  Duration stretch_to(std::size_t v, std::span<const std::size_t> members, Duration start) {
    Duration& best = service_.known[v - graph_.first];
    const Duration tail = bounds_[v - graph_.first].tail - 1_ns + model_.visits[v].news;
    const Duration length =
        Stretch(model_, bounds_, members, spans_).length(1, tail, std::min(best, model_.horizon));
    best = std::min(best, start + length);
    return length;
  }

  const Model& model_;
  const Graph& graph_;
  std::span<const VisitBound> bounds_;
  std::vector<Duration> spans_;
  Service service_;
};

// The time for a number of jobs in a row.
class JobsInARow {
 public:
  JobsInARow(const Model& model, std::size_t task, std::span<const VisitBound> bounds,
             Duration each)
      : each_(each), horizon_(model.horizon) {
    const Graph& graph = model.graphs[task];
    if (each <= graph.period || each >= endless) return;
    std::vector<std::size_t> all(graph.count);
    std::iota(all.begin(), all.end(), graph.first);
    together_.emplace(model, bounds, all);
  }

  // Exact only below `limit`.
  Duration length(std::int64_t jobs, Duration limit = endless) const {
    const Duration one_by_one = times(jobs, each_);
    if (!together_) return one_by_one;
    return std::min(one_by_one,
                    together_->length(jobs, {}, std::min({limit, one_by_one, horizon_})));
  }

 private:
  Duration each_;
  Duration horizon_;
  std::optional<Stretch> together_;
};

// Once q jobs fit in the least time that q + 1 arrivals span, a longer backlog is no worse than
// some shorter one.
Queueing queueing_of_all(const JobsInARow& backlog, const Service& service, Duration period,
                         Duration bunching, Duration least_gap) {
  const Duration all_periods = times(longest_backlog, period);
  if (backlog.length(longest_backlog, all_periods + 1_ns) > all_periods) return {endless, endless};

  Queueing queueing{.by_own = service.end};
  bool root_is_clear = false;
  Duration arrival{};  // of job q, from the first's, at the earliest
  Duration wait{};
  for (std::int64_t q = 1; q <= longest_backlog; ++q) {
    const Duration busy = backlog.length(q);
    queueing.by_own = std::max(queueing.by_own, std::min(wait + service.end, less(busy, arrival)));
    if (!root_is_clear) queueing.by_root = std::max(queueing.by_root, less(busy, times(q, period)));
    root_is_clear = root_is_clear || busy <= times(q, period);
    arrival = std::max(times(q, least_gap), less(times(q, period), bunching));
    wait = less(busy, arrival);
    if (root_is_clear && wait == Duration{}) return queueing;
  }
  return {root_is_clear ? queueing.by_root : endless, endless};
}

}  // namespace

Service service_of(const Model& model, std::size_t task, std::span<const VisitBound> bounds) {
  return ServiceAnalysis(model, task, bounds).run();
}

Queueing queueing_of(const Model& model, std::size_t task, std::span<const VisitBound> bounds,
                     const Service& service, Duration bunching) {
  const Task& of = model.set.tasks[task];
  const Duration least_gap = of.released_by ? model.graphs[*of.released_by].best : Duration{};
  Queueing queueing = queueing_of_all(JobsInARow(model, task, bounds, service.length), service,
                                      model.graphs[task].period, bunching, least_gap);
  if (of.backlog == Backlog::latest) {
    // A job that is not dropped waits only for the one that was running.
    queueing.by_root = std::min(queueing.by_root, service.length);
    queueing.by_own = std::min(queueing.by_own, service.length + service.end);
  }
  return queueing;
}

Duration spin_time(const Model& model, std::size_t v, std::span<const VisitBound> bounds) {
  const std::size_t core = model.visits[v].resource;
  const Graph& graph = model.graphs[model.visits[v].task];
  const auto before_any_spin = [&](std::size_t u) {
    for (std::size_t other = v; other < graph.end(); ++other) {
      if (model.visits[other].resource == core && !model.precedes(u, other)) return false;
    }
    return true;
  };
  std::vector<Duration> path(graph.count);
  for (std::size_t u = graph.first; u < graph.end(); ++u) {
    if (u < v && before_any_spin(u)) continue;
    const Visit& visit = model.visits[u];
    const Duration latency = u == v && graph.sequence ? Duration{} : visit.latency;
    const Duration own = visit.resource == core ? latency + visit.cost + visit.queued
                                                : bounds[u - graph.first].time + visit.news;
    Duration before{};
    for (const std::size_t earlier : visit.after) {
      before = std::max(before, path[earlier - graph.first]);
    }
    path[u - graph.first] = capped(before + own);
  }
  return std::ranges::max(path);
}

}  // namespace takt::pipeline
