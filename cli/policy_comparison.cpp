#include "policy_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bounds_view.hpp"
#include "table.hpp"
#include "takt/display.hpp"
#include "takt/names.hpp"

namespace takt::cli {
namespace {

// The mark has one width, so that the times line up.
std::string cell(const std::optional<Duration>& bound, bool met) {
  return bound_text(bound) + (met ? "   ok" : " MISS");
}

std::vector<std::string> task_row(const Task& task, std::size_t index,
                                  const std::vector<PolicyColumn>& columns) {
  if (task.best_effort) return {task.name, "best effort"};
  std::vector<std::string> row{task.name, display_given(task.deadline)};
  for (const PolicyColumn& column : columns) {
    if (column.set == nullptr) {
      row.emplace_back("-");
    } else {
      const TaskBound& bound = column.bounds.tasks[index];
      row.push_back(cell(bound.worst, meets_deadline(task, bound)));
    }
  }
  return row;
}

std::vector<std::string> chain_row(const Chain& chain, std::size_t index,
                                   const std::vector<PolicyColumn>& columns) {
  std::vector<std::string> row{"chain " + chain.name,
                               chain.max_latency ? display_given(*chain.max_latency) : "-"};
  for (const PolicyColumn& column : columns) {
    if (column.set == nullptr) {
      row.emplace_back("-");
    } else {
      const ChainBound& bound = column.bounds.chains[index];
      const bool bounded = bound.reaction && bound.data_age;
      row.push_back(cell(bounded ? std::max(bound.reaction, bound.data_age) : std::nullopt,
                         meets_latency(chain, bound)));
    }
  }
  return row;
}

}  // namespace

void print_comparison(const TaskSet& set, const std::vector<PolicyColumn>& columns) {
  fmt::print("{}: bounds under each policy, on {}\n\n", set.name, set.platform.name);
  std::vector<std::string> headings{"task", "deadline"};
  for (const PolicyColumn& column : columns) headings.emplace_back(name_of(column.policy));
  Table table("<>" + std::string(columns.size(), '>'), headings);
  for (std::size_t i = 0; i < set.tasks.size(); ++i) table.add(task_row(set.tasks[i], i, columns));
  for (std::size_t i = 0; i < set.chains.size(); ++i) {
    table.add(chain_row(set.chains[i], i, columns));
  }
  table.print();
  fmt::print("\n");
  for (const PolicyColumn& column : columns) {
    fmt::print("{:<16}{}\n", fmt::format("{}:", name_of(column.policy)),
               column.set != nullptr ? verdict_of(*column.set, column.bounds)
                                     : "Not possible: " + column.refusal);
  }
}

}  // namespace takt::cli
