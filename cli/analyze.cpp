#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>

#include "analysis_arguments.hpp"
#include "bounds_json.hpp"
#include "bounds_view.hpp"
#include "command.hpp"
#include "explanation_view.hpp"
#include "policy_comparison.hpp"
#include "progress.hpp"
#include "report/reports.hpp"
#include "spec_arguments.hpp"
#include "takt/error.hpp"
#include "takt/files.hpp"
#include "takt/names.hpp"
#include "takt/units.hpp"
#include "witness_view.hpp"

namespace takt::cli {
namespace {

struct Request {
  SpecArguments specs;
  ReportArguments reports;
  std::string method = "auto";
  std::string explained;
  std::string witness;
  std::string memory_limit = to_text(AnalysisOptions{}.memory_limit);
  bool json = false;

  AnalysisOptions options() const {
    AnalysisOptions options{.method = method_named(method)};
    try {
      options.memory_limit = parse_bytes(memory_limit);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--memory-limit: {}", error.what()));
    }
    return options;
  }
};

struct Timed {
  Bounds bounds;
  Duration time;
};

Timed timed_analysis(const TaskSet& set, AnalysisOptions options) {
  Progress line;
  options.progress = [&](double share) {
    line.show(fmt::format("{}: searched {:.1f}% of a hyperperiod", set.name, 100 * share));
  };
  const auto start = std::chrono::steady_clock::now();
  Bounds bounds = analyze(set, options);
  const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
  return {std::move(bounds), {taken.count()}};
}

void write_witness(const Request& request, const TaskSet& set, const Bounds& bounds) {
  const bool all_met = std::ranges::equal(set.tasks, bounds.tasks, meets_deadline);
  const auto witness = all_met ? std::nullopt : find_witness(set, request.options());
  if (!witness) {
    std::fflush(stdout);
    fmt::print(stderr, "takt: {} was not written: {}\n", request.witness,
               all_met ? "no deadline can be missed"
                       : "no schedule that the simulator can follow shows a miss");
    return;
  }
  write_file(request.witness, to_text(set, *witness));
  if (request.json) return;
  print_witness(set, *witness);
  fmt::print("\ntakt simulate replays it with --replay {}\n", request.witness);
}

std::vector<TaskSet> load_sets(const Request& request) {
  if (request.witness.empty()) return request.specs.load();
  std::vector<TaskSet> sets{request.specs.load_one()};
  request.specs.check_output(request.witness);
  return sets;
}

Exit analyze_sets(const Request& request) {
  const std::vector<TaskSet> sets = load_sets(request);
  std::vector<std::optional<std::size_t>> explained(sets.size());
  for (std::size_t i = 0; i < sets.size() && !request.explained.empty(); ++i) {
    explained[i] = task_named(sets[i], request.explained);
  }
  const AnalysisOptions options = request.options();
  Reports reports(request.reports, request.specs, {request.witness});
  bool all_pass = true;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const auto [bounds, time] = timed_analysis(sets[i], options);
    all_pass = schedulable(sets[i], bounds) && all_pass;
    if (request.json) {
      fmt::print("{}\n", bounds_json(sets[i], bounds, time, explained[i], options));
    } else {
      if (i > 0) fmt::print("\n");
      print_bounds(sets[i], bounds);
      if (explained[i]) print_explanation(sets[i], bounds, *explained[i], options);
    }
    if (!request.witness.empty()) write_witness(request, sets[i], bounds);
    reports.add(sets[i], bounds, options);
  }
  reports.write();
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
  if (!request.explained.empty() || !request.witness.empty()) {
    throw InputError("--explain and --witness need one policy, not --policy all");
  }
  SpecArguments specs = request.specs;
  specs.policy.clear();
  const std::vector<TaskSet> sets = specs.load();
  Reports reports(request.reports, specs);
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
      reports.add(*column.set, column.bounds, request.options());
    }
    if (request.json) continue;
    if (i > 0) fmt::print("\n");
    print_comparison(sets[i], columns);
  }
  reports.write();
  return all_pass ? Exit::ok : Exit::failed;
}

std::function<Exit()> declare(Arguments& arguments) {
  const auto request = std::make_shared<Request>();
  request->specs.declare(arguments, {"all"});
  declare_method(arguments, request->method);
  arguments.option("--explain", request->explained,
                   "Split this task's bound into its parts, and say what would cure a miss");
  arguments.option(
      "--witness", request->witness,
      "If a periodic set can miss a deadline, write a schedule that shows it to this file");
  arguments.option("--memory-limit", request->memory_limit,
                   "The most that the exact search may use");
  arguments.flag("--json", request->json, "Print one line of JSON for each task set");
  request->reports.declare(arguments);
  return [request] {
    return request->specs.policy == "all" ? compare_policies(*request) : analyze_sets(*request);
  };
}

}  // namespace

Command analyze_command() {
  return {"analyze", "Bound each task's response time and give a verdict", declare};
}

}  // namespace takt::cli
