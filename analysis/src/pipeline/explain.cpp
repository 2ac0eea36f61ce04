// A pipeline's bound, laid out along its critical path.
#include <fmt/format.h>

#include "pipeline/excerpt.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/reasons.hpp"

namespace takt::pipeline {
namespace {

using Kind = Term::Kind;

Duration total_of(const std::vector<Term>& terms) {
  Duration total{};
  for (const Term& term : terms) total = capped(total + term.time);
  return total;
}

// Adds to the term with that source, if there is one already.
void add(std::vector<Term>& terms, Kind kind, std::string source, Duration time) {
  if (time <= Duration{}) return;
  const auto known = std::ranges::find(terms, source, &Term::source);
  if (known == terms.end()) return terms.push_back({kind, std::move(source), time});
  known->time = capped(known->time + time);
}

class PathTerms {
 public:
  PathTerms(const Model& model, std::size_t task, TaskResult result)
      : model_(model),
        task_(model.set.tasks[task]),
        graph_(model.graphs[task]),
        result_(std::move(result)) {}

  Explanation run() && {
    const std::vector<std::size_t> path = critical_path();
    add(certain_, Kind::jitter, "late release", task_.jitter);
    add(certain_, Kind::overhead, crossings, graph_.lead - task_.jitter);
    Duration retries{};
    std::vector<std::string> steps;
    for (const std::size_t v : path) {
      add_visit(v, v == path.back());
      retries = std::max(retries, model_.visits[v].retries);
      steps.push_back(fmt::format("{} on {}", stages_of(v), place_of(v)));
    }
    add(certain_, Kind::own_work, "retries", retries);
    add(delays_, Kind::interference, task_.name + ", earlier jobs",
        less(result_.response, graph_.lead + result_.service.end));
    explanation_.notes.push_back(fmt::format("Critical path: {}.", fmt::join(steps, ", then ")));
    fit_to_bound();
    return std::move(explanation_);
  }

 private:
  static constexpr const char* crossings = "signals between the host and the GPU";

  std::vector<std::size_t> critical_path() const {
    const auto known = [&](std::size_t v) { return result_.service.known[v - graph_.first]; };
    std::size_t last = graph_.first;
    for (std::size_t v = graph_.first; v < graph_.end(); ++v) {
      if (known(v) >= known(last)) last = v;
    }
    std::vector path{last};
    while (!model_.visits[path.back()].after.empty()) {
      path.push_back(std::ranges::max(model_.visits[path.back()].after, {}, known));
    }
    std::ranges::reverse(path);
    return path;
  }

  std::string place_of(std::size_t v) const {
    return place_name(model_.plan.resources[model_.visits[v].resource]);
  }

  std::string stages_of(std::size_t v) const {
    const std::span<const Case> cases = model_.visits[v].cases;
    const std::size_t first = cases.front().first_stage;
    const std::size_t last = cases.back().first_stage + cases.back().stage_count - 1;
    return task_.stages[first].name + (last == first ? "" : ".." + task_.stages[last].name);
  }

  void add_visit(std::size_t v, bool last) {
    const Visit& visit = model_.visits[v];
    const VisitBound& bound = result_.visits[v - graph_.first];
    const Resource& resource = model_.plan.resources[visit.resource];
    const std::string on = " on " + place_of(v);
    Duration work{};
    for (const Case& piece : visit.cases) work += piece.wcet;
    add(certain_, Kind::own_work, task_.name + "/" + stages_of(v), work);
    add(certain_, Kind::overhead, "handoffs" + on, visit.cost - visit.retries - work);
    add(certain_, Kind::overhead,
        resource.kind == ResourceKind::core ? "waking threads" : crossings, visit.latency);
    if (!last) add(certain_, Kind::overhead, crossings, visit.news);

    add(delays_, Kind::interference, task_.name + ", parallel stages" + on, visit.queued);
    if (resource.policy == Policy::streams || bound.time >= endless) {
      add(delays_, Kind::interference, "other work" + on,
          less(std::min(bound.time, result_.response), visit.cost + visit.queued));
      return;
    }
    const Contest& contest = bound.contest;
    add(delays_, contest.blocker ? Kind::blocking : Kind::overhead,
        contest.blocker ? model_.set.tasks[*contest.blocker].name + on + ", already running"
                        : "waking the loop",
        contest.blocking);
    add(delays_, Kind::overhead,
        model_.supplies[visit.resource].absence > Duration{} ? "other processes and ends of epochs"
                                                             : "ends of epochs",
        bound.pauses);
    for (const Rival& rival : contest.rivals) {
      add(delays_, Kind::interference, model_.set.tasks[rival.task].name + on, rival.share);
    }
  }

  // The bound is the best of several analyses, and can be less than the visits' worst cases added
  // up.
  void fit_to_bound() {
    std::ranges::stable_sort(delays_, std::greater{}, &Term::time);
    std::vector<Term>& terms = explanation_.terms;
    terms = std::move(certain_);
    terms.insert(terms.end(), delays_.begin(), delays_.end());
    const Duration rest = result_.response - total_of(terms);
    if (rest > Duration{})
      terms.push_back({Kind::interference, "work held over from before", rest});
    if (rest < Duration{}) {
      terms.push_back({Kind::elapsed, "of the above, what cannot befall one job", rest});
    }
  }

  const Model& model_;
  const Task& task_;
  const Graph& graph_;
  TaskResult result_;
  std::vector<Term> certain_;  // what the job costs with nothing else about
  std::vector<Term> delays_;
  Explanation explanation_;
};

}  // namespace
}  // namespace takt::pipeline

namespace takt {

Explanation explain_pipeline(const TaskSet& set, const Plan& plan, std::size_t task,
                             const AnalysisOptions& options) {
  const pipeline::Model model(set, plan);
  const std::size_t first = model.graphs[task].first;
  const std::size_t resource = model.visits[first].resource;
  if (model.stands_alone(resource)) {
    const std::vector<std::size_t>& visitors = model.visitors[resource];
    const auto place = std::ranges::find(visitors, first) - visitors.begin();
    return pipeline::excerpt_alone(model, resource).explain(place, options);
  }
  pipeline::Solver solver(model, options);
  if (solver.response(task) >= pipeline::endless) return {};
  return pipeline::PathTerms(model, task, solver.evaluate(task)).run();
}

}  // namespace takt
