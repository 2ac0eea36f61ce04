#include "host/case_server.hpp"

#include <algorithm>

#include "host/stage_thread.hpp"
#include "takt/board.hpp"

namespace takt {
namespace {

class CaseServer : public RealServer {
 public:
  CaseServer(const ServerContext& context, std::size_t resource, Admission admission,
             std::unique_ptr<CaseRunner> runner)
      : context_(context),
        admission_(admission),
        runner_(std::move(runner)),
        storage_(context.program.set, context.plan, resource, Instant::never()),
        board_(storage_.board()) {
    under_way_.reserve(storage_.lanes.size());
    for (const Case& of : context.plan.cases) {
      if (of.resource == resource) patience_ = std::max(patience_, patience(of.wcet));
    }
  }

  void start() override {}

  void grant(const Grant& grant, Instant now) override {
    dispatch::admit(board_, grant, now, no_drops);
    changed_ = true;
  }

  std::optional<Turn> poll(Instant /*now*/) override {
    for (auto turn = under_way_.begin(); turn != under_way_.end(); ++turn) {
      if (const auto ending = runner_->ending_of(task_of(*turn))) {
        const Turn ended = end_turn(*turn, *ending);
        under_way_.erase(turn);
        note_progress(ended.end);
        return ended;
      }
    }
    return std::nullopt;
  }

  void settle(Instant now) override {
    if (!std::exchange(warm_, true)) runner_->warm_up();
    if (!std::exchange(changed_, false)) return;
    launching_ = true;
    if (!stopping_) launch(now);
    launching_ = false;
  }

  std::optional<std::string> stalled() override {
    const Instant now = context_.clock.now();
    if (now - patience_ <= progressed_.load()) return std::nullopt;
    return case_name(context_.program.set, context_.plan.cases[oldest_case_]) + " does not end";
  }

  bool stop(WallTime deadline) noexcept override {
    stopping_ = true;
    return wait_until(deadline, [this] { return !launching_; }) && runner_->stop(deadline);
  }

 private:
  // Every task here is hosted, so the clock releases none and the board drops none.
  dispatch::PeriodicClock clock() const { return {board_.lanes}; }
  static void no_drops(const Turn& /*turn*/) {}

  int task_of(const Turn& turn) const {
    return static_cast<int>(context_.plan.cases[turn.case_index].task);
  }

  void launch(Instant now) {
    if (admission_ == Admission::by_rule) {
      if (!under_way_.empty()) return;
      const int task = dispatch::choose(board_, now, dispatch::Solo{}, clock(), no_drops).task;
      if (task >= 0) begin(task, now);
      return;
    }
    for (int task = 0; task < board_.tasks; ++task) {
      const auto is_its = [&](const Turn& turn) { return task_of(turn) == task; };
      if (board_.bids[task].release <= now && std::ranges::none_of(under_way_, is_its))
        begin(task, now);
    }
  }

  void begin(int task, Instant now) {
    runner_->begin(under_way_.emplace_back(dispatch::begin_turn(board_, task, free_since_)));
    if (under_way_.size() == 1) note_progress(now);
  }

  void note_progress(Instant at) {
    if (!under_way_.empty()) oldest_case_ = under_way_.front().case_index;
    progressed_ = under_way_.empty() ? Instant::never() : at;
  }

  // The host cannot see a copy start. What it took beyond its wcet is put down to the handoff, as
  // far as that goes, so that only their sum is held against the platform.
  Turn end_turn(Turn turn, const CaseRunner::Ending& ending) {
    turn.ready = std::max(turn.ready, free_since_);
    free_since_ = turn.end = std::max(turn.ready, ending.end);
    const Instant by_wcet = turn.end - context_.plan.cases[turn.case_index].wcet;
    turn.start = std::clamp(ending.start.value_or(std::min(by_wcet, turn.ready + board_.handoff)),
                            turn.ready, turn.end);
    const int task = task_of(turn);
    const bool faulted =
        ending.faulted || injected_fault(context_, turn, board_.lanes[task].head.retries);
    turn.outcome = dispatch::finish_case(board_, task, faulted, turn.end, clock());
    changed_ = true;
    return turn;
  }

  const ServerContext& context_;
  Admission admission_;
  std::unique_ptr<CaseRunner> runner_;
  dispatch::BoardStorage storage_;
  dispatch::Board board_;
  std::vector<Turn> under_way_;  // oldest first
  Instant free_since_{};
  bool warm_ = false;
  bool changed_ = false;
  Duration patience_{};

  std::atomic<Instant> progressed_{Instant::never()};
  std::atomic<std::int32_t> oldest_case_{0};
  std::atomic<bool> launching_{false};
  std::atomic<bool> stopping_{false};
};

}  // namespace

std::unique_ptr<RealServer> case_server(const ServerContext& context, std::size_t resource,
                                        Admission admission, std::unique_ptr<CaseRunner> runner) {
  return std::make_unique<CaseServer>(context, resource, admission, std::move(runner));
}

}  // namespace takt
