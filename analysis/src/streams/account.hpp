// One way to charge every instant of a task's busy window to something, and the bound that follows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "streams/model.hpp"

namespace takt::streams {

enum class Argument { side_by_side, in_turn, by_area, any_order, busy_period };

// What the jobs of another task cost.
struct Rival {
  const Stream* stream = nullptr;
  Duration per_job{};
  std::optional<Duration>
      per_own_kernel{};  // if it shares the level, which is first come first served
};

// Blocks that can be in the way of each own kernel. They share a unit: the GPU, or one SM.
struct Obstacle {
  const Stream* stream = nullptr;
  std::size_t case_index = 0;
  Duration time{};        // for which a whole unit of them is in the way
  double per_job = 0;     // the units that a job of theirs has
  double per_kernel = 1;  // the units that one own kernel can meet
};

// The turns of other processes.
struct Absence {
  Duration length{};
  Duration after{};  // the least time for which the process has the GPU between two
};

struct Account {
  Argument argument = Argument::in_turn;
  const Stream* own = nullptr;
  Duration own_cost{};  // of a job, without its gaps
  std::vector<Rival> rivals{};
  std::vector<Obstacle> blocking{};  // each list has its longest time first
  std::vector<Obstacle> starving{};
  Absence absence{};
};

// For each task of the set, a bound that its jobs are taken to keep.
using Responses = std::span<const std::optional<Duration>>;

// The part of an account's bound that one entry makes up.
struct Share {
  const Stream* stream = nullptr;
  std::size_t case_index = 0;
  Duration time{};
};

struct Window {
  Duration response{};
  std::int64_t jobs = 0;  // own ones, up to the worst
  Duration length{};
};

struct Breakdown {
  std::vector<Share> rivals{};
  std::vector<Share> blocking{};
  std::vector<Share> starving{};
  Duration absences{};
};

// The worst job, or nothing if it would respond later than `limit` or the window never closes.
std::optional<Window> worst_window(const Account& account, Responses responses, Duration limit);

Breakdown break_down(const Account& account, Responses responses, const Window& window);

}  // namespace takt::streams
