// What resident blocks do to the kernel at the head of the queue, which needs room on an SM.
#pragma once

#include <compare>
#include <vector>

#include "streams/model.hpp"

namespace takt::streams {

// A kernel at the head of the queue, by what it needs for a block to be placed.
struct Head {
  enum class Needs { room, empty_sm, empty_gpu };

  Needs needs = Needs::room;
  // Of a block, if room is all that it needs.
  std::int64_t warps = 0;
  std::int64_t shared_memory = 0;
  std::int64_t split = 0;
  int held = 0;

  friend auto operator<=>(const Head&, const Head&) = default;
};

Head head_of(const Kernel& kernel);

// How much of an SM one block of `resident` can keep from the head. When the head fits on no SM,
// these shares add up to at least 1 on each, if each of its own blocks counts 1 / held.
double denial(const Process& process, const Kernel& resident, const Head& head);

// The same for all the blocks of `resident`, as a share of the GPU. It may be above 1.
double total_denial(const Process& process, const Kernel& resident, const Head& head);

// Room that is too small for the head, and so stays unused, while blocks of other kernels linger.
struct Waste {
  double share = 0;    // of the GPU, at most, at any time
  Duration longest{};  // for how long
  Duration total{};    // from each kernel on its own, added up over the streams

  Duration time() const;

  // Either of two kernels of one stream; or the kernels of two streams together.
  static Waste either(const Waste& a, const Waste& b);
  static Waste both(const Waste& a, const Waste& b);
};

Waste waste(const Process& process, const Kernel& resident, const Head& head);

}  // namespace takt::streams
