// The servers whose work is a user's function on a host thread.
#include "host/case_server.hpp"
#include "host/core_server.hpp"
#include "host/stage_thread.hpp"

namespace takt {
namespace {

// An accelerator's stage is a function that hands the work over and waits for it to end.
class EngineRunner : public CaseRunner {
 public:
  EngineRunner(const ServerContext& context, std::size_t resource)
      : context_(context),
        thread_(context.failure, {core_for(context, resource), 1}, 1,
                {.work = [this](const Grant& grant) { run(grant); }}) {}

  void begin(const Turn& turn) noexcept override {
    if (!thread_.in_place() && !std::exchange(told_of_placement_, true)) {
      context_.report({BreachKind::no_real_time, turn.case_index, Instant::never()});
    }
    thread_.give({.job = turn.job, .first_case = turn.case_index, .slot = turn.slot});
  }

  std::optional<Ending> ending_of(std::size_t /*task*/) noexcept override { return endings_.pop(); }
  bool stop(WallTime deadline) noexcept override { return thread_.stop(deadline); }

 private:
  void run(const Grant& grant) {
    Turn turn{.job = grant.job, .case_index = grant.first_case, .slot = grant.slot};
    const bool faulted = run_stage(context_, turn);
    endings_.push({turn.start, turn.end, faulted});
  }

  const ServerContext& context_;
  Queue<Ending> endings_{1};
  bool told_of_placement_ = false;
  StageThread thread_;
};

// Keeps the core for this long. A gap between two readings of the clock is time that another
// thread had, and does not count.
void compute_for(std::chrono::nanoseconds left) {
  constexpr std::chrono::microseconds longest_step{20};
  for (WallTime last = wall_now(); left.count() > 0;) {
    const WallTime now = wall_now();
    if (now - last < longest_step) left -= now - last;
    last = now;
  }
}

// Sleeps as a thread that waits for an accelerator does, but not so long that it might oversleep.
void wait_for(std::chrono::nanoseconds time) {
  const WallTime end = wall_now() + time;
  std::this_thread::sleep_until(end - std::chrono::milliseconds(1));
  while (wall_now() < end) {
  }
}

}  // namespace

std::unique_ptr<RealServer> thread_server(const ServerContext& context, std::size_t resource) {
  if (context.plan.resources[resource].kind == ResourceKind::core) {
    return core_server(context, resource);
  }
  return case_server(context, resource, Admission::by_rule,
                     std::make_unique<EngineRunner>(context, resource));
}

Binding synthetic_host_stage(const Stage& stage) {
  // The rest is for interrupts and context switches, which a wcet has to cover.
  const auto time = to_chrono(scaled_down(stage.wcet, 0.9));
  const auto pass = stage.kind == StageKind::cpu ? compute_for : wait_for;
  return {.function = [pass, time](const Call& /*call*/) { pass(time); }};
}

}  // namespace takt
