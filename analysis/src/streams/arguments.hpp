// The arguments that bound a task's response on plain streams. Each is safe on its own, and none
// is best for every task. docs/streams.md proves them.
#pragma once

#include <vector>

#include "streams/account.hpp"
#include "streams/costs.hpp"

namespace takt::streams {

class Arguments {
 public:
  // Both must outlive this and the accounts.
  Arguments(const Platform& platform, const std::vector<Process>& processes);

  // Those that rest on the other tasks' bounds.
  std::vector<Account> windows(std::size_t process, const Stream& own) const;

  // Those that rest on no other bound.
  std::vector<Account> busy_periods(const Stream& own) const;

 private:
  struct Levels {
    std::vector<Contenders> from{};  // by level
    std::vector<Obstacle> by_life{};
    std::vector<Obstacle> by_hog{};
  };

  Duration with_turns(Duration cost, const Stream& stream) const;
  void add_busy_period(std::optional<Payer> payer);  // by area, or else in turn

  const Platform& platform_;
  const std::vector<Process>& processes_;
  std::vector<Levels> levels_;                    // by process
  std::vector<std::vector<Rival>> busy_periods_;  // every stream's cost
};

}  // namespace takt::streams
