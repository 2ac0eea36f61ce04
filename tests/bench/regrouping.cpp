// The model's passes and moves under no, partial and full regrouping. Nothing here is timed on a
// card: tests/gpu/regrouping_test.cpp does that, on the same patterns.
#include <fmt/core.h>

#include "support/branch_patterns.hpp"
#include "takt/regroup_model.hpp"

using namespace takt;

int main() {
  constexpr std::size_t items = 1U << 20U;
  constexpr double warps = static_cast<double>(items) / warp_lanes;
  const Branch branch{.threads = 512, .pass = {1_us, 1_us}};
  fmt::print(
      "Modelled, for blocks of {} threads. Passes for each warp, and the share of items moved.\n",
      branch.threads);
  fmt::print("{:<15} {:>13} {:>13} {:>13}\n", "pattern", "none", "partial", "full");
  const auto print_row = [](std::string_view name, const auto& work_under) {
    fmt::print("{:<15}", name);
    for (const int threshold : {no_regrouping, default_threshold, full_regrouping}) {
      const BranchWork work = work_under(threshold);
      fmt::print(" {:7.3f} {:4.0f}%", static_cast<double>(work.passes) / warps,
                 100 * static_cast<double>(work.moves) / items);
    }
    fmt::print("\n");
  };
  for (const testing::BranchPattern& pattern : testing::branch_patterns(items)) {
    print_row(pattern.name,
              [&](int threshold) { return predict_work(branch, pattern.paths, threshold); });
  }
  print_row("worst of all", [&](int threshold) {
    const BranchWork block = worst_block(branch, threshold).bound;
    const auto blocks = static_cast<std::int64_t>(items) / branch.threads;
    return BranchWork{block.passes * blocks, block.moves * blocks};
  });
}
