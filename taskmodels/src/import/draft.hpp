// What the importers have in common: tasks on their way into a spec.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "takt/import.hpp"

namespace takt::importing {

// What a file says of the GPU. Zero is unknown.
struct Card {
  std::string name{};
  int sms = 0;
  int threads_per_sm = 0;
  int registers_per_sm = 0;
  int blocks_per_sm = 0;
  Bytes shared_memory_per_sm{};
};

// The preset that was measured on this card, or `assumed` with the card's limits.
Platform platform_for(const Card& card);

// A task with one stage for each operation. Its period is zero if the file shows none.
struct Draft {
  Task task{};
  std::string origin{};  // the stem of its file
  std::vector<Instant> releases{};
  std::string why_no_period{};
  bool has_priority = false;
};

// Joins runs of short kernels into stages of at most `limit`, which include the gaps between them.
std::vector<Stage> grouped(const std::vector<Stage>& stages, Duration limit, Duration gap);

// Makes names that the reader accepts, and no name twice.
class Namer {
 public:
  std::string unique(std::string_view wanted);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> repeats_;
};

// Such as "1 frame" or "3 frames".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace takt::importing
