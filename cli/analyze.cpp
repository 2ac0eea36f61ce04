#include <fmt/core.h>

#include <chrono>
#include <memory>

#include "bounds_json.hpp"
#include "bounds_view.hpp"
#include "command.hpp"
#include "explanation_view.hpp"
#include "policy_comparison.hpp"
#include "spec_arguments.hpp"
#include "takt/error.hpp"
#include "takt/names.hpp"

namespace takt::cli {
namespace {

struct Request {
  SpecArguments specs;
  std::string method = "auto";
  std::string explained;
  bool json = false;

  AnalysisOptions options() const {
    if (method == "auto") return {};
    return {.method = method == "exact" ? Method::exact : Method::sporadic};
  }
};

struct Timed {
  Bounds bounds;
  Duration time;
};

Timed timed_analysis(const TaskSet& set, const AnalysisOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Bounds bounds = analyze(set, options);
  const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
  return {std::move(bounds), {taken.count()}};
}

Exit analyze_sets(const Request& request) {
  const std::vector<TaskSet> sets = request.specs.load();
  std::vector<std::optional<std::size_t>> explained(sets.size());
  for (std::size_t i = 0; i < sets.size() && !request.explained.empty(); ++i) {
    explained[i] = task_named(sets[i], request.explained);
  }
  const AnalysisOptions options = request.options();
  bool all_pass = true;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const auto [bounds, time] = timed_analysis(sets[i], options);
    all_pass = schedulable(sets[i], bounds) && all_pass;
    if (request.json) {
      fmt::print("{}\n", bounds_json(sets[i], bounds, time, explained[i], options));
      continue;
    }
    if (i > 0) fmt::print("\n");
    print_bounds(sets[i], bounds);
    if (explained[i]) print_explanation(sets[i], bounds, *explained[i], options);
  }
  return all_pass ? Exit::ok : Exit::failed;
}

// The sets as the reader gives them under one policy, or why it refuses.
struct Variant {
  Policy policy;
  std::vector<TaskSet> sets{};
  std::string refusal{};
};

Variant load_variant(SpecArguments specs, Policy policy) {
  specs.policy = takt::name_of(policy);
  try {
    return {policy, specs.load()};
  } catch (const InputError& error) {
    return {.policy = policy, .refusal = error.what()};
  }
}

PolicyColumn column_of(const Request& request, const Variant& variant, std::size_t index) {
  if (variant.sets.empty()) return {.policy = variant.policy, .refusal = variant.refusal};
  const TaskSet& set = variant.sets[index];
  try {
    auto [bounds, time] = timed_analysis(set, request.options());
    if (request.json) fmt::print("{}\n", bounds_json(set, bounds, time));
    return {variant.policy, &set, std::move(bounds)};
  } catch (const InputError& error) {
    return {.policy = variant.policy, .refusal = error.what()};
  }
}

// The exit status is that of each set under its own policy.
Exit compare_policies(const Request& request) {
  if (!request.explained.empty()) throw InputError("--explain needs one policy, not --policy all");
  SpecArguments specs = request.specs;
  specs.policy.clear();
  const std::vector<TaskSet> sets = specs.load();
  const std::vector variants{load_variant(specs, Policy::streams),
                             load_variant(specs, Policy::non_preemptive),
                             load_variant(specs, Policy::preemptive)};
  bool all_pass = true;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    std::vector<PolicyColumn> columns;
    for (const Variant& variant : variants) {
      const PolicyColumn& column = columns.emplace_back(column_of(request, variant, i));
      if (column.policy != sets[i].policy) continue;
      if (column.set == nullptr) throw InputError(column.refusal);
      all_pass = schedulable(*column.set, column.bounds) && all_pass;
    }
    if (request.json) continue;
    if (i > 0) fmt::print("\n");
    print_comparison(sets[i], columns);
  }
  return all_pass ? Exit::ok : Exit::failed;
}

std::function<Exit()> declare(Arguments& arguments) {
  const auto request = std::make_shared<Request>();
  request->specs.declare(arguments, {"all"});
  arguments.choice("--method", request->method, {"auto", "sporadic", "exact"},
                   "sporadic holds for any phasing; exact searches all schedules of a periodic "
                   "set; auto is exact where that is quick");
  arguments.option("--explain", request->explained,
                   "Split this task's bound into its parts, and say what would cure a miss");
  arguments.flag("--json", request->json, "Print one line of JSON for each task set");
  return [request] {
    return request->specs.policy == "all" ? compare_policies(*request) : analyze_sets(*request);
  };
}

}  // namespace

Command analyze_command() {
  return {"analyze", "Bound each task's response time and give a verdict", declare};
}

}  // namespace takt::cli
