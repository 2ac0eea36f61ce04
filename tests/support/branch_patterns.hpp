// Two-way branch patterns for the tests and benchmarks of regrouping.
#pragma once

#include <string>
#include <vector>

namespace takt::testing {

// Each item is on path 1 with this chance.
std::vector<int> random_paths(std::size_t items, double chance);

// Runs of one path, of random lengths around `run`, as in an image with regions.
std::vector<int> clustered_paths(std::size_t items, int run);

// Each warp is all on one path or the other, but for this share of warps, which are 50/50.
std::vector<int> mostly_uniform_paths(std::size_t items, double mixed);

struct BranchPattern {
  std::string name{};
  std::vector<int> paths{};
};

std::vector<BranchPattern> branch_patterns(std::size_t items);

}  // namespace takt::testing
