#include "streams/arguments.hpp"

#include <algorithm>

#include "takt/stream_layout.hpp"

namespace takt::streams {
namespace {

// A task is also bounded with this many of the levels below it as rivals, and with all of them.
constexpr int nearest_levels = 4;

// Where the contenders' costs have this stream's.
std::size_t place_of(const Contenders& contenders, const Stream& stream) {
  return std::ranges::find(contenders.streams, &stream) - contenders.streams.begin();
}

double runs(const Stream& stream) {
  return static_cast<double>(1 + stream.retries);
}

double most_denied(const Sharing& sharing, const Contenders& contenders, const Kernel& kernel) {
  double denied = 0;
  for (const std::size_t head : contenders.heads) {
    denied = std::max(denied, sharing.total_denial(kernel, head));
  }
  return denied;
}

}  // namespace

Arguments::Level::Level(const Process& process, const Sharing& sharing, int level)
    : contenders(process, sharing, level) {
  const bool has_densest = process.streams[process.densest].level >= level;
  for (const Stream& stream : process.streams) {
    for (const Kernel& kernel : stream.kernels) {
      const auto add = [&](std::vector<Obstacle>& to, Duration time, double units, double at_once) {
        to.push_back({&stream, kernel.case_index, time, units * runs(stream), at_once});
      };
      if (stream.level >= level) {
        if (kernel.hog == Duration{}) continue;
        add(hogs, kernel.hog_density, ratio(kernel.life, kernel.hog_density),
            ratio(kernel.hog, kernel.hog_density));
        continue;
      }
      const auto blocks = static_cast<double>(kernel.blocks);
      add(below, kernel.life, blocks, 1);
      if (has_densest) add(below_densest, kernel.life_without_densest, blocks, 1);
      // Timed blocks cannot be starved, so less urgent ones cost only the room that they hold.
      if (!contenders.all_timed) continue;
      const double denied = most_denied(sharing, contenders, kernel);
      add(below_by_area, kernel.life, denied, std::min(1.0, denied));
    }
  }
  for (std::vector<Obstacle>* list : {&below, &below_densest, &below_by_area, &hogs}) {
    std::ranges::stable_sort(*list, std::greater{}, &Obstacle::time);
  }
}

Arguments::Arguments(const Platform& platform, const std::vector<Process>& processes)
    : platform_(platform), processes_(processes) {
  std::size_t tariffs = 0;
  for (const Process& process : processes) {
    const Sharing sharing(process);
    std::vector<Level>& levels = levels_.emplace_back();
    const int top = std::ranges::max_element(process.streams, {}, &Stream::level)->level;
    for (int level = 0; level <= top; ++level) levels.emplace_back(process, sharing, level);
    tariffs = std::max(tariffs, levels.front().contenders.tariffs.size());
  }
  add_busy_period(std::nullopt);
  for (std::size_t tariff = 0; tariff < tariffs; ++tariff) add_busy_period(tariff);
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

void Arguments::add_busy_period(std::optional<std::size_t> tariff) {
  std::vector<Cost> costs;
  for (const std::vector<Level>& levels : levels_) {
    const Contenders& everyone = levels.front().contenders;
    const std::size_t last = everyone.tariffs.size() - 1;
    for (const Cost& cost :
         tariff ? everyone.tariffs[std::min(*tariff, last)].with_tail : everyone.in_turn) {
      if (!cost.stream->period) return;
      costs.push_back({cost.stream, with_turns(cost.per_job, *cost.stream)});
    }
  }
  const auto same = [&](const std::vector<Cost>& known) {
    return std::ranges::equal(known, costs, {}, &Cost::per_job, &Cost::per_job);
  };
  if (std::ranges::none_of(busy_periods_, same)) busy_periods_.push_back(std::move(costs));
}

std::vector<Account> Arguments::busy_periods(const Stream& own) const {
  std::vector<Account> accounts;
  accounts.reserve(busy_periods_.size());
  for (const std::vector<Cost>& costs : busy_periods_) {
    const Duration own_cost = std::ranges::find(costs, &own, &Cost::stream)->per_job;
    accounts.push_back({Argument::busy_period, &own, own_cost, costs});
  }
  return accounts;
}

std::vector<Account> Arguments::windows(std::size_t process, const Stream& own) const {
  const auto others = static_cast<double>(processes_.size() - 1) + platform_.neighbours;
  if (others > 0 && platform_.own_slice == Duration{}) return {};
  const Process& of = processes_[process];
  const auto below = [&](const Level& level) -> std::span<const Obstacle> {
    return &own == &of.streams[of.densest] ? level.below_densest : level.below;
  };
  // An opaque stage may be any number of kernels, and less urgent blocks get in after each.
  const bool counts_kernels = std::ranges::none_of(own.kernels, &Kernel::opaque);

  std::vector<Account> accounts;
  const Level& own_level = levels_[process][own.level];
  const Contenders& rivals = own_level.contenders;
  if (!rivals.side_by_side.empty()) {
    const Duration placing = rivals.side_by_side[place_of(rivals, own)].per_job;
    const Duration lives = job_cost(own, [](const Kernel& kernel) { return kernel.life; }).per_job;
    accounts.push_back({Argument::side_by_side, &own, placing + lives, rivals.side_by_side, true});
  }
  if (counts_kernels) {
    accounts.push_back({Argument::in_turn, &own, rivals.in_turn[place_of(rivals, own)].per_job,
                        rivals.in_turn, true, below(own_level)});
  }
  const auto by_area = [&](int from, bool by_priority) {
    const Level& level = levels_[process][from];
    const std::size_t place = place_of(level.contenders, own);
    // Memory-bound blocks are slow only while the DRAM is at work, for a stream that may not pay.
    const bool all_pay = from == 0 && !by_priority;
    const Duration slowed =
        job_cost(own, [&](const Kernel& kernel) {
          return kernel.dragged - (all_pay || kernel.opaque ? kernel.block : kernel.tail());
        }).per_job;
    for (const Tariff& tariff : level.contenders.tariffs) {
      const Duration cost = tariff.with_tail[place].per_job;
      accounts.push_back({all_pay ? Argument::any_order : Argument::by_area, &own, cost + slowed,
                          tariff.area, by_priority,
                          level.contenders.all_timed ? level.below_by_area : below(level),
                          level.hogs});
      // As in a busy period, each kernel's last blocks are waited for once, whoever waits.
      if (all_pay && own.starvation > Duration{}) {
        accounts.push_back({Argument::any_order, &own, cost, tariff.with_tail});
      }
    }
  };
  by_area(0, false);
  for (int from = own.level; counts_kernels && from >= std::max(0, own.level - nearest_levels);
       --from) {
    if (from == own.level || from > 0) by_area(from, from == own.level);
  }
  const Duration slice = processes_.size() > 1 ? longest_turn(platform_) : platform_.time_slice;
  for (Account& account : accounts) account.absence = {times(slice, others), platform_.own_slice};
  return accounts;
}

}  // namespace takt::streams
