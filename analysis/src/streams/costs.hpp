// What a job costs a window, among the streams of a process that are at or above some level.
#pragma once

#include <array>
#include <vector>

#include "streams/sharing.hpp"

namespace takt::streams {

struct JobCost {
  Duration total{};  // with retries
  Duration longest{};
};

// Who pays for the room that a preempted kernel's blocks leave unused.
enum class Payer { preemptor, resident };

// The streams at or above a level: those whose kernels are placed while one of that level waits.
class Contenders {
 public:
  Contenders(const Process& process, int level);

  const std::vector<const Stream*>& streams() const { return streams_; }
  const std::vector<Head>& heads() const { return heads_; }

  // Whether the GPU has room for each of their kernels whatever else is on it.
  bool never_wait() const { return never_wait_; }
  bool all_timed() const { return all_timed_; }

  // These are by position in streams().
  // Kernels one after another, each from when the blocks before it are gone.
  const JobCost& in_turn(std::size_t at) const { return costs_[at].in_turn; }
  // The share of a full GPU that it takes or wastes.
  const JobCost& area(std::size_t at, Payer payer) const {
    return costs_[at].area.at(index(payer));
  }
  // The same, and the time in which its last blocks end.
  const JobCost& area_and_tail(std::size_t at, Payer payer) const {
    return costs_[at].with_tail.at(index(payer));
  }

 private:
  struct Costs {
    JobCost in_turn{};
    std::array<JobCost, 2> area{};
    std::array<JobCost, 2> with_tail{};
  };

  // What the preempted streams below a level leave behind.
  struct Preempted {
    Duration longest_block{};
    std::vector<Waste> waste{};  // by head
  };

  static std::size_t index(Payer payer) { return static_cast<std::size_t>(payer); }
  std::size_t head_index(const Kernel& kernel) const;
  void find_heads();
  bool room_for_all() const;
  void add_preempted(const Stream& stream, Preempted& below) const;
  Costs costs_of(const Stream& stream, const Preempted& below) const;

  const Process& process_;
  std::vector<const Stream*> streams_;  // the least urgent first
  std::vector<Head> heads_;
  std::vector<const Stream*> only_user_;  // by head; null if several streams have it
  std::vector<Costs> costs_;
  bool never_wait_ = false;
  bool all_timed_ = true;
};

// Adds one kernel's cost to a job's. `finish` then adds the retries.
void add(JobCost& job, Duration kernel);
void finish(JobCost& job, const Stream& stream);

}  // namespace takt::streams
