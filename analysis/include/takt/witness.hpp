// A schedule that shows a miss, and its replay in the simulator.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "takt/analysis.hpp"
#include "takt/scenario.hpp"

namespace takt {

// One case's turn on the GPU. Its times are in order.
struct Step {
  std::size_t case_index = 0;  // in the plan
  std::int64_t job = 0;
  Instant release{};  // of the job, if this is its first case; not after `choice`
  Instant woken{};    // when a loop that had left the GPU was called back; else `handoff`
  Instant handoff{};
  Instant choice{};
  Instant start{};
  Instant end{};

  friend bool operator==(const Step&, const Step&) = default;
};

// The last step ends the job that is late. Jobs without steps are released as late as they may be
// and run for their wcet.
using Witness = std::vector<Step>;

// A miss that the simulator has reproduced, if the exact search finds one. It finds none that needs
// an epoch to end at a certain time, or a tie to go the other way than in the simulator.
// Throws InputError if the search does not cover the set or stops at a limit.
std::optional<Witness> find_witness(const TaskSet& set, const AnalysisOptions& options = {});

std::string to_text(const TaskSet& set, const Witness& witness);

// Throws InputError, with `origin` and the line, if the text is not a schedule that the set allows.
Witness parse_witness(const TaskSet& set, std::string_view text, std::string_view origin);

class Replay : public Scenario {
 public:
  Replay(const TaskSet& set, const Witness& witness);

  // For how long jobs must arrive.
  Duration duration() const { return duration_; }

  JobTimes job_times(const TaskSet& set, std::size_t task, std::int64_t job,
                     Instant previous) const override;
  Duration execution_time(const Plan& plan, std::size_t case_index,
                          std::int64_t job) const override;
  Duration delay(Delay what, Duration most, Instant at, std::size_t who) const override;

 private:
  std::map<std::pair<std::size_t, std::int64_t>, Instant> releases_;  // by task and job
  std::map<std::pair<std::size_t, std::int64_t>, Duration> times_;    // by case and job
  std::map<std::pair<Delay, std::int64_t>, Duration> delays_;         // by when they begin
  Duration duration_{};
};

}  // namespace takt
