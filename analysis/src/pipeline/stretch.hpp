// Several visits bounded in one window, so that a rival's job is not charged at each of them.
#pragma once

#include "pipeline/visit_bound.hpp"

namespace takt::pipeline {

class Stretch {
 public:
  // `members` are visits of one task, in order, and `bounds` those of all its visits. `spans` may
  // give, for each visit, a bound from the job's first grant on its resource until its end.
  Stretch(const Model& model, std::span<const VisitBound> bounds,
          std::span<const std::size_t> members, std::span<const Duration> spans = {});

  // From when the members wait for nothing but each other until the host knows that they have
  // ended, for `jobs` jobs in a row. No rival can delay the last `tail` of that. Endless if it is
  // not below `limit`.
  Duration length(std::int64_t jobs, Duration tail, Duration limit) const;

 private:
  // The members on one resource.
  struct Stay {
    std::size_t resource = 0;
    bool core = false;
    std::vector<Rival> rivals{};  // with their shares summed
    Duration delay{};             // by all rivals, visit by visit
    Duration span = endless;

    Duration delay_in(Duration window, std::int64_t jobs) const;
  };

  Stay& stay_on(const Model& model, std::size_t resource, const VisitBound& bound);

  Duration fixed_{};
  std::vector<Stay> stays_;
};

}  // namespace takt::pipeline
