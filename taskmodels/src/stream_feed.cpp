#include "takt/stream_feed.hpp"

#include "takt/server.hpp"

namespace takt {

StreamFeed::StreamFeed(const TaskSet& set, const Plan& plan, std::size_t task)
    : keeps_latest_(set.tasks[task].backlog == Backlog::latest &&
                    plan.tasks[task].route == Route::posted),
      stage_by_stage_(set.tasks[task].retries > 0) {
  waiting_.reserve(max_open_grants + plan.tasks[task].segments.size());
}

void StreamFeed::add(const Grant& grant) {
  waiting_.push_back(grant);
}

bool StreamFeed::has_dropped() const {
  return keeps_latest_ && waiting_.size() > 1;
}

std::optional<Turn> StreamFeed::take_dropped(Instant now) {
  if (!has_dropped()) return std::nullopt;
  const Grant stale = waiting_.front();
  waiting_.erase(waiting_.begin());
  return Turn{stale.job,  stale.arrival,    now, now, now, stale.first_case,
              stale.slot, Outcome::dropped, 0};
}

std::optional<Grant> StreamFeed::take_launch() {
  if (launched_ > 0) return std::nullopt;
  if (!current_) {
    if (waiting_.empty() || has_dropped()) return std::nullopt;
    current_ = waiting_.front();
    waiting_.erase(waiting_.begin());
  }
  Grant launch = *current_;
  if (stage_by_stage_) launch.case_count = 1;
  launched_ = launch.case_count;
  return launch;
}

Turn StreamFeed::end(Instant ready, Instant start, Instant end, bool faulted) {
  Grant& grant = *current_;
  Turn turn{grant.job, grant.arrival, ready, start, end, grant.first_case, grant.slot};
  --launched_;
  if (faulted && stage_by_stage_) {
    turn.outcome = grant.retries-- > 0 ? Outcome::retried : Outcome::failed;
  } else {
    ++grant.first_case;
    turn.outcome = --grant.case_count > 0 ? Outcome::case_ended : Outcome::segment_ended;
  }
  if (turn.outcome == Outcome::failed || turn.outcome == Outcome::segment_ended) current_.reset();
  return turn;
}

}  // namespace takt
