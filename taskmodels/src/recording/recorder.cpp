#include "takt/recorder.hpp"

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <map>

#include "takt/chain_meter.hpp"
#include "takt/version.hpp"
#include "takt/watch.hpp"

namespace takt {
namespace {

constexpr std::size_t recent_turn_count = 512;
constexpr std::size_t recent_breach_count = 256;

void widen(Span& span, Duration value, bool first) {
  span.least = first ? value : std::min(span.least, value);
  span.most = first ? value : std::max(span.most, value);
}

struct BusyPeriod {
  Instant since{};
  Instant until{};
};

}  // namespace

class Recorder::Impl {
 public:
  Impl(const TaskSet& set, std::size_t kept)
      : run{.set = set, .version = std::string(version())},
        plan_(lower(set)),
        watch_(run.set, plan_),
        chains_(run.set),
        kept_(kept),
        busy_(plan_.resources.size()),
        window_start_(set.tasks.size(), Instant::never()),
        recent_turns_(kept > 0 ? recent_turn_count : 0),
        recent_breaches_(recent_breach_count) {
    run.tasks.resize(set.tasks.size());
    run.cases.resize(plan_.cases.size());
  }

  void on_turn(const Turn& turn) {
    for (const Breach& breach : watch_.check(turn)) on_breach(breach);
    if (turn.outcome != Outcome::preempted) {
      CaseRecord& record = run.cases[turn.case_index];
      widen(record.execution, watch_.execution_time(turn.case_index), record.runs++ == 0);
    }
    const Case& of = plan_.cases[turn.case_index];
    BusyPeriod& busy = busy_[of.resource];
    if (turn.ready > busy.until) busy.since = turn.ready;
    busy.until = std::max(busy.until, turn.end);
    window_start_[of.task] = std::min(window_start_[of.task], busy.since);

    if (kept_ == 0) return;
    recent_turns_.push_back(turn);
    if (run.turns.size() < kept_) run.turns.push_back(turn);
  }

  void on_job(const Job& job) {
    for (const Breach& breach : watch_.check(job)) on_breach(breach);
    if (run.jobs.size() < kept_) {
      run.jobs.push_back(job);
    } else {
      run.all_jobs_kept = false;
    }
    if (job.finish <= horizon) chains_.on_job(job);
    TaskRecord& record = run.tasks[job.task];
    if (job.end == JobEnd::dropped) {
      ++record.dropped;
      return;
    }
    record.preemptions += job.preemptions;
    record.retries += job.retries;
    if (job.end == JobEnd::failed) {
      ++record.failed;
    } else {
      add_completed(record, job);
    }
    window_start_[job.task] = Instant::never();
  }

  void on_breach(const Breach& breach) {
    const auto [entry, is_new] =
        breach_index_.try_emplace({breach.kind, breach.case_index}, run.breaches.size());
    if (is_new) run.breaches.push_back({breach, 0});
    BreachRecord& record = run.breaches[entry->second];
    if (breach.excess() > record.worst.excess()) record.worst = breach;
    ++record.count;
    recent_breaches_.push_back(breach);
  }

  void read_chains() {
    run.chains.clear();
    for (const ChainTimes& times : chains_.times()) {
      run.chains.push_back(times.outputs < 2 ? ChainRecord{}
                                             : ChainRecord{times.reaction, times.data_age});
    }
  }

  Recording run;
  Instant horizon = Instant::never();

 private:
  void add_completed(TaskRecord& record, const Job& job) {
    const Task& task = run.set.tasks[job.task];
    const Duration response = job.response();
    widen(record.start, job.start - job.arrival, record.response.count() == 0);
    record.response.add(response);
    if (!task.best_effort && response > task.deadline) ++record.misses;

    std::vector<Outlier>& slowest = record.slowest;
    if (slowest.size() == max_outliers) {
      if (response <= slowest.back().job.response()) return;
      slowest.pop_back();
    }
    const auto place = std::ranges::find_if(
        slowest, [&](const Outlier& other) { return other.job.response() < response; });
    if (place == slowest.begin()) {
      record.around_slowest.assign(recent_turns_.begin(), recent_turns_.end());
    }
    slowest.insert(place, {job, suspects(std::min(window_start_[job.task], job.arrival))});
  }

  std::vector<Breach> suspects(Instant since) const {
    std::vector<Breach> largest;
    for (const Breach& breach : recent_breaches_) {
      if (breach.at < since) continue;
      const auto known = std::ranges::find(largest, breach.kind, &Breach::kind);
      if (known == largest.end()) {
        largest.push_back(breach);
      } else if (breach.excess() > known->excess()) {
        *known = breach;
      }
    }
    return largest;
  }

  Plan plan_;
  Watch watch_;
  ChainMeter chains_;
  std::size_t kept_;
  std::vector<BusyPeriod> busy_;       // by resource
  std::vector<Instant> window_start_;  // by task: of the busy periods that its open job has met
  boost::circular_buffer<Turn> recent_turns_;
  boost::circular_buffer<Breach> recent_breaches_;
  std::map<std::pair<BreachKind, std::int32_t>, std::size_t> breach_index_;
};

Recorder::Recorder(const TaskSet& set, std::size_t kept)
    : impl_(std::make_unique<Impl>(set, kept)) {}

Recorder::~Recorder() = default;

void Recorder::on_turn(const Turn& turn) {
  impl_->on_turn(turn);
}

void Recorder::on_job(const Job& job) {
  impl_->on_job(job);
}

void Recorder::on_breach(const Breach& breach) {
  impl_->on_breach(breach);
}

void Recorder::close(Instant horizon) {
  impl_->horizon = std::min(impl_->horizon, horizon);
}

Recording& Recorder::recording() {
  impl_->read_chains();
  return impl_->run;
}

}  // namespace takt
