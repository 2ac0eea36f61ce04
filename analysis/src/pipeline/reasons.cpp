#include "pipeline/reasons.hpp"

#include <fmt/core.h>

#include "loop/sources.hpp"
#include "loop/sporadic.hpp"
#include "takt/display.hpp"

namespace takt::pipeline {
namespace {

class Diagnosis {
 public:
  Diagnosis(const Model& model, Solver& solver, std::size_t task)
      : model_(model),
        solver_(solver),
        task_(task),
        graph_(model.graphs[task]),
        result_(solver.evaluate(task)) {}

  // A cause that needs no other task to lack a bound.
  std::string own_cause() const {
    if (auto stuck = piece_that_never_fits(model_.set, model_.plan, task_)) return *stuck;
    for (std::size_t v = graph_.first; v < graph_.end(); ++v) {
      if (std::string sentence = overload_at(v); !sentence.empty()) return sentence;
    }
    const Duration length = result_.service.length;
    if (length < endless && length > graph_.period) return too_long("can take", display(length));
    return "";
  }

  // Tasks that have no bound and that this one waits for, each with how it does.
  std::vector<std::pair<std::size_t, std::string>> culprits() const {
    std::vector<std::pair<std::size_t, std::string>> found;
    const auto source = model_.set.tasks[task_].released_by;
    if (source && solver_.response(*source) >= endless) found.emplace_back(*source, "releases it");
    for (std::size_t v = graph_.first; v < graph_.end(); ++v) {
      for (const std::size_t u : model_.visitors[model_.visits[v].resource]) {
        const std::size_t other = model_.visits[u].task;
        if (other == task_ || solver_.response(other) < endless || !delays(other, v)) continue;
        found.emplace_back(other, "competes for " + name_of_place(v));
      }
    }
    return found;
  }

  // Whether its own backlog has no limit, as opposed to only the ends of its visits.
  bool falls_behind() const {
    return graph_.root == task_ && solver_.lateness()[graph_.first].ready >= endless;
  }

  std::string last_resort() const {
    bool streams = false;
    for (std::size_t v = graph_.first; v < graph_.end(); ++v) {
      if (!solver_.stream_reason(v).empty() && solver_.lateness()[v].ready < endless) {
        return solver_.stream_reason(v);
      }
      streams =
          streams || model_.plan.resources[model_.visits[v].resource].policy == Policy::streams;
    }
    return too_long("and those that it competes with delay each other, so that it can take",
                    "ever longer") +
           (streams ? "; on plain streams, each kernel's shape may also help" : "");
  }

 private:
  std::string name_of_place(std::size_t v) const {
    return place_name(model_.plan.resources[model_.visits[v].resource]);
  }

  std::string too_long(std::string_view verb, std::string_view time) const {
    return fmt::format(
        "a job {} {} from its first stage to its last, and jobs run one at a time but come every "
        "{}; shorten it, split it into tasks with released_by, or set backlog: latest",
        verb, time, display_down(graph_.period));
  }

  bool goes_before(std::size_t other, std::size_t v) const {
    const Resource& resource = model_.plan.resources[model_.visits[v].resource];
    const Task& rival = model_.set.tasks[other];
    return !rival.best_effort && (resource.order != Order::priority ||
                                  rival.priority >= model_.set.tasks[task_].priority);
  }

  // On plain streams even less urgent work can.
  bool delays(std::size_t other, std::size_t v) const {
    return goes_before(other, v) ||
           model_.plan.resources[model_.visits[v].resource].policy == Policy::streams;
  }

  // The long-run load that decides whether the visit's resource keeps up with it.
  double load_at(std::size_t v) const {
    const std::size_t resource = model_.visits[v].resource;
    std::vector<Source> pauses;
    add_pauses(model_.supplies[resource], pauses);
    double plain = 0;
    for (const Source& pause : pauses) plain += pause.load();
    double surcharged = plain;
    for (const std::size_t u : model_.visitors[resource]) {
      const Visit& visit = model_.visits[u];
      if (!goes_before(visit.task, v)) continue;
      const double load = ratio(visit.cost, model_.graphs[visit.task].period);
      plain += load;
      if (visit.task == task_) surcharged += load;
    }
    for (const Rival& rival : result_.visits[v - graph_.first].contest.rivals) {
      if (rival.cost < endless && !model_.set.tasks[rival.task].best_effort) {
        surcharged += ratio(rival.cost, rival.period);
      }
    }
    return std::max(plain, surcharged);
  }

  std::string overload_at(std::size_t v) const {
    const double load = load_at(v);
    if (load <= 1) return "";
    const Supply supply{.order = model_.plan.resources[model_.visits[v].resource].order};
    return fmt::format("{} is overloaded: {}", name_of_place(v),
                       why_unbounded({.load = load, .overloaded = true}, supply, "it"));
  }

  const Model& model_;
  const Solver& solver_;
  std::size_t task_;
  const Graph& graph_;
  TaskResult result_;
};

struct Finding {
  std::vector<std::pair<std::size_t, std::string>> culprits{};
  std::string last_resort{};
  bool falls_behind = false;
  std::optional<std::size_t> origin{};  // the task whose own cause is behind it
};

// Gives each task that waits for one with a known cause that cause. Returns whether any got one.
bool pass_on_once(const TaskSet& set, std::vector<Finding>& findings,
                  std::vector<std::string>& sentences) {
  bool any = false;
  for (std::size_t task = 0; task < findings.size(); ++task) {
    for (const auto& [other, relation] : findings[task].culprits) {
      const std::optional<std::size_t> origin = findings[other].origin;
      if (findings[task].origin || !origin) continue;
      findings[task].origin = origin;
      sentences[task] = fmt::format("{}, which {}, has no bound; for {}, {}", set.tasks[other].name,
                                    relation, set.tasks[*origin].name, sentences[*origin]);
      any = true;
    }
  }
  return any;
}

void pass_on_causes(const TaskSet& set, std::vector<Finding>& findings,
                    std::vector<std::string>& sentences) {
  while (pass_on_once(set, findings, sentences)) {
  }
}

}  // namespace

std::string place_name(const Resource& resource) {
  switch (resource.kind) {
    case ResourceKind::gpu:
      if (resource.partition) return "partition " + resource.name;
      return resource.name == "gpu" ? "the GPU" : "GPU " + resource.name;
    case ResourceKind::link:
      return "the link";
    case ResourceKind::upload:
    case ResourceKind::download:
      return "the " + resource.name + " engine";
    case ResourceKind::core:
      return resource.core ? resource.name : "the " + resource.name;
    case ResourceKind::engine:
      break;
  }
  return "engine " + resource.name;
}

std::vector<std::string> reasons(const Model& model, Solver& solver) {
  const std::size_t count = model.graphs.size();
  std::vector<std::string> sentences(count);
  std::vector<Finding> findings(count);
  for (std::size_t task = 0; task < count; ++task) {
    if (solver.response(task) < endless || model.set.tasks[task].best_effort) continue;
    if (const auto& alone = solver.alone(task)) {
      sentences[task] = alone->reason;
    } else {
      const Diagnosis diagnosis(model, solver, task);
      sentences[task] = diagnosis.own_cause();
      findings[task] = {diagnosis.culprits(), diagnosis.last_resort(), diagnosis.falls_behind()};
    }
    if (!sentences[task].empty()) findings[task].origin = task;
  }
  pass_on_causes(model.set, findings, sentences);
  // Where tasks only drive each other on, those whose jobs pile up are the ones to change.
  for (std::size_t task = 0; task < count; ++task) {
    if (findings[task].origin || !findings[task].falls_behind) continue;
    findings[task].origin = task;
    sentences[task] = findings[task].last_resort;
  }
  pass_on_causes(model.set, findings, sentences);
  for (std::size_t task = 0; task < count; ++task) {
    if (sentences[task].empty()) sentences[task] = findings[task].last_resort;
  }
  return sentences;
}

}  // namespace takt::pipeline
