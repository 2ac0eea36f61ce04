#include "streams/arguments.hpp"

#include <algorithm>

#include "takt/stream_layout.hpp"

namespace takt::streams {
namespace {

constexpr std::array payers{Payer::preemptor, Payer::resident};

double runs(const Stream& stream) {
  return static_cast<double>(1 + stream.retries);
}

const Kernel& kernel_of(const Obstacle& obstacle) {
  const std::vector<Kernel>& kernels = obstacle.stream->kernels;
  return kernels[obstacle.case_index - kernels.front().case_index];
}

// Builds the accounts of one stream.
class Accounts {
 public:
  Accounts(const Process& process, const Stream& own, const std::vector<Obstacle>& by_life,
           const std::vector<Obstacle>& by_hog)
      : process_(process), own_(own), by_life_(by_life), by_hog_(by_hog) {}

  // No kernel waits for room, so only the placing of others' blocks and starvation delay it.
  Account side_by_side(const Contenders& contenders) const {
    JobCost own;
    for (const Kernel& kernel : own_.kernels) add(own, kernel.life + placing(kernel));
    finish(own, own_);
    return charge(Argument::side_by_side, contenders, [&](std::size_t at) {
      const Stream& stream = *contenders.streams()[at];
      if (&stream == &own_) return own;
      JobCost cost;
      for (const Kernel& kernel : stream.kernels) add(cost, placing(kernel));
      finish(cost, stream);
      return cost;
    });
  }

  // Less urgent blocks hold up each kernel for as long as any of them is left.
  Account in_turn(const Contenders& contenders) const {
    Account account = charge(Argument::in_turn, contenders,
                             [&](std::size_t at) { return contenders.in_turn(at); });
    account.blocking = less_urgent(by_life_);
    return account;
  }

  Account by_area(const Contenders& contenders, Payer payer) const {
    Account account = area(Argument::by_area, contenders, payer);
    account.blocking = less_urgent(by_life_);
    if (!contenders.all_timed()) return account;
    // Timed blocks cannot be starved, so less urgent ones cost only the room that they hold.
    for (Obstacle& obstacle : account.blocking) {
      double denied = 0;
      for (const Head& head : contenders.heads()) {
        denied = std::max(denied, total_denial(process_, kernel_of(obstacle), head));
      }
      obstacle.per_job = denied * runs(*obstacle.stream);
      obstacle.per_kernel = std::min(1.0, denied);
    }
    return account;
  }

  // `everyone` has all the streams of the process.
  Account any_order(const Contenders& everyone, Payer payer) const {
    Account account = area(Argument::any_order, everyone, payer);
    for (Rival& rival : account.rivals) rival.per_own_kernel.reset();
    return account;
  }

  // The same, where each other kernel starves this task once, and not each own kernel the worst.
  static Account starved_once(Account any_order) {
    any_order.starving.clear();
    for (Rival& rival : any_order.rivals) {
      JobCost hogs;
      for (const Kernel& kernel : rival.stream->kernels) add(hogs, kernel.hog);
      finish(hogs, *rival.stream);
      rival.per_job += hogs.total;
    }
    return any_order;
  }

 private:
  Duration placing(const Kernel& kernel) const {
    return times(process_.block_dispatch, static_cast<double>(kernel.blocks));
  }

  template <class CostAt>
  Account charge(Argument argument, const Contenders& contenders, CostAt cost_at) const {
    Account account{.argument = argument, .own = &own_};
    account.rivals.reserve(contenders.streams().size());
    for (std::size_t at = 0; at < contenders.streams().size(); ++at) {
      const Stream* stream = contenders.streams()[at];
      const JobCost cost = cost_at(at);
      if (stream == &own_) {
        account.own_cost = cost.total;
        continue;
      }
      if (stream->owner == own_.owner) continue;
      Rival& rival = account.rivals.emplace_back(Rival{stream, cost.total});
      if (stream->level == own_.level) rival.per_own_kernel = cost.longest;
    }
    return account;
  }

  Account area(Argument argument, const Contenders& contenders, Payer payer) const {
    Account account = charge(argument, contenders, [&](std::size_t at) {
      const bool own = contenders.streams()[at] == &own_;
      return own ? contenders.area_and_tail(at, payer) : contenders.area(at, payer);
    });
    JobCost drag;
    for (const Kernel& kernel : own_.kernels) add(drag, kernel.dragged - kernel.block);
    finish(drag, own_);
    account.own_cost += drag.total;
    const auto safe = [](const Kernel& kernel) { return kernel.timed || kernel.opaque; };
    if (std::ranges::all_of(own_.kernels, safe)) return account;
    const int lowest = contenders.streams().front()->level;
    std::ranges::copy_if(by_hog_, std::back_inserter(account.starving), [&](const Obstacle& hog) {
      return hog.stream->owner != own_.owner && hog.stream->level >= lowest;
    });
    return account;
  }

  std::vector<Obstacle> less_urgent(const std::vector<Obstacle>& obstacles) const {
    std::vector<Obstacle> found;
    std::ranges::copy_if(obstacles, std::back_inserter(found),
                         [&](const Obstacle& each) { return each.stream->level < own_.level; });
    return found;
  }

  const Process& process_;
  const Stream& own_;
  const std::vector<Obstacle>& by_life_;
  const std::vector<Obstacle>& by_hog_;
};

// A head that needs the whole GPU is kept out by blocks that are starved, which no area covers.
bool can_pay(const Contenders& contenders, Payer payer) {
  return payer == Payer::preemptor || contenders.heads().back().needs != Head::Needs::empty_gpu;
}

}  // namespace

Arguments::Arguments(const Platform& platform, const std::vector<Process>& processes)
    : platform_(platform), processes_(processes) {
  for (const Process& process : processes) {
    Levels& levels = levels_.emplace_back();
    const int top = std::ranges::max_element(process.streams, {}, &Stream::level)->level;
    for (int level = 0; level <= top; ++level) levels.from.emplace_back(process, level);
    for (const Stream& stream : process.streams) {
      for (const Kernel& kernel : stream.kernels) {
        const double blocks = static_cast<double>(kernel.blocks) * runs(stream);
        levels.by_life.push_back({&stream, kernel.case_index, kernel.life, blocks});
        if (kernel.hog == Duration{}) continue;
        levels.by_hog.push_back({&stream, kernel.case_index, kernel.hog_density,
                                 ratio(kernel.life, kernel.hog_density) * runs(stream),
                                 ratio(kernel.hog, kernel.hog_density)});
      }
    }
    std::ranges::stable_sort(levels.by_life, std::greater{}, &Obstacle::time);
    std::ranges::stable_sort(levels.by_hog, std::greater{}, &Obstacle::time);
  }
  add_busy_period(std::nullopt);
  for (const Payer payer : payers) add_busy_period(payer);
}

// Each turn that a process takes follows a switch, and the turns of any undeclared neighbours.
Duration Arguments::with_turns(Duration cost, const Stream& stream) const {
  Duration between = times(platform_.time_slice, platform_.neighbours);
  if (processes_.size() > 1) between += platform_.process_switch;
  const std::int64_t full_turns =
      platform_.own_slice > Duration{} ? ceil_div(cost + stream.gaps, platform_.own_slice) : 0;
  const bool others = processes_.size() > 1 || processes_.front().streams.size() > 1;
  return cost +
         times(between, static_cast<double>(full_turns + stream.launches - (others ? 0 : 1)));
}

void Arguments::add_busy_period(std::optional<Payer> payer) {
  std::vector<Rival> costs;
  for (const Levels& levels : levels_) {
    const Contenders& everyone = levels.from.front();
    const bool by_area = payer && can_pay(everyone, *payer);
    for (std::size_t at = 0; at < everyone.streams().size(); ++at) {
      const Stream* stream = everyone.streams()[at];
      if (!stream->period) return;
      const JobCost& cost = by_area ? everyone.area_and_tail(at, *payer) : everyone.in_turn(at);
      costs.push_back({stream, with_turns(cost.total, *stream)});
    }
  }
  const auto same = [&](const std::vector<Rival>& known) {
    return std::ranges::equal(known, costs, {}, &Rival::per_job, &Rival::per_job);
  };
  if (std::ranges::none_of(busy_periods_, same)) busy_periods_.push_back(std::move(costs));
}

std::vector<Account> Arguments::busy_periods(const Stream& own) const {
  std::vector<Account> accounts;
  for (const std::vector<Rival>& costs : busy_periods_) {
    Account& account = accounts.emplace_back(Account{Argument::busy_period, &own});
    for (const Rival& cost : costs) {
      if (cost.stream == &own) {
        account.own_cost = cost.per_job;
      } else {
        account.rivals.push_back({cost.stream, cost.per_job + cost.stream->gaps});
      }
    }
  }
  return accounts;
}

std::vector<Account> Arguments::windows(std::size_t process, const Stream& own) const {
  const auto others = static_cast<double>(processes_.size() - 1) + platform_.neighbours;
  if (others > 0 && platform_.own_slice == Duration{}) return {};
  const Levels& levels = levels_[process];
  const Contenders& contenders = levels.from[own.level];
  const Contenders& everyone = levels.from.front();
  const Accounts build(processes_[process], own, levels.by_life, levels.by_hog);

  std::vector<Account> accounts;
  // An opaque stage may be any number of kernels, and less urgent blocks get in after each.
  const bool counts_kernels = std::ranges::none_of(own.kernels, &Kernel::opaque);
  if (contenders.never_wait()) accounts.push_back(build.side_by_side(contenders));
  if (counts_kernels) accounts.push_back(build.in_turn(contenders));
  for (const Payer payer : payers) {
    if (counts_kernels && can_pay(contenders, payer)) {
      accounts.push_back(build.by_area(contenders, payer));
    }
    if (!can_pay(everyone, payer)) continue;
    Account any_order = build.any_order(everyone, payer);
    if (!any_order.starving.empty()) accounts.push_back(Accounts::starved_once(any_order));
    accounts.push_back(std::move(any_order));
  }
  const Duration slice = processes_.size() > 1 ? longest_turn(platform_) : platform_.time_slice;
  for (Account& account : accounts) account.absence = {times(slice, others), platform_.own_slice};
  return accounts;
}

}  // namespace takt::streams
