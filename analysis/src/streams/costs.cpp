#include "streams/costs.hpp"

#include <algorithm>
#include <map>

namespace takt::streams {

void add(JobCost& job, Duration kernel) {
  job.total = std::min(endless, job.total + kernel);
  job.longest = std::max(job.longest, kernel);
}

void finish(JobCost& job, const Stream& stream) {
  job.total += times(job.longest, static_cast<double>(stream.retries));
}

Contenders::Contenders(const Process& process, int level) : process_(process) {
  for (const Stream& stream : process.streams) {
    if (stream.level < level) continue;
    streams_.push_back(&stream);
    all_timed_ &= std::ranges::all_of(stream.kernels, &Kernel::timed);
  }
  std::ranges::stable_sort(streams_, {}, &Stream::level);
  find_heads();
  never_wait_ = room_for_all();

  Preempted below{.waste = std::vector<Waste>(heads_.size())};
  std::size_t added = 0;
  for (const Stream* stream : streams_) {
    while (streams_[added]->level < stream->level) add_preempted(*streams_[added++], below);
    costs_.push_back(costs_of(*stream, below));
  }
}

void Contenders::find_heads() {
  std::map<Head, const Stream*> users;
  for (const Stream* stream : streams_) {
    for (const Kernel& kernel : stream->kernels) {
      const Stream*& user = users.try_emplace(head_of(kernel), stream).first->second;
      if (user != stream) user = nullptr;
    }
  }
  for (const auto& [head, user] : users) {
    heads_.push_back(head);
    only_user_.push_back(user);
  }
}

std::size_t Contenders::head_index(const Kernel& kernel) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(heads_, head_of(kernel)) -
                                  heads_.begin());
}

bool Contenders::room_for_all() const {
  const auto most_denied = [&](const Stream& stream, const Head& head) {
    double most = 0;
    for (const Kernel& kernel : stream.kernels) {
      most = std::max(most, total_denial(process_, kernel, head));
    }
    return most;
  };
  for (const Head& head : heads_) {
    if (head.needs == Head::Needs::empty_gpu) return false;
    double denied = 0;
    for (const Stream& stream : process_.streams) denied += most_denied(stream, head);
    for (const Stream* stream : streams_) {
      const double room = (1 - denied + most_denied(*stream, head)) * process_.sms;
      for (const Kernel& kernel : stream->kernels) {
        const double needed = static_cast<double>(kernel.blocks) / kernel.held.least;
        // The margin is far below one block, and above the error of the sums.
        if (head_of(kernel) == head && needed > room + 1e-7) return false;
      }
    }
  }
  return true;
}

void Contenders::add_preempted(const Stream& stream, Preempted& below) const {
  for (const Kernel& kernel : stream.kernels) {
    if (!kernel.opaque) below.longest_block = std::max(below.longest_block, kernel.dragged);
  }
  for (std::size_t h = 0; h < heads_.size(); ++h) {
    Waste worst;
    for (const Kernel& kernel : stream.kernels) {
      worst = Waste::either(worst, waste(process_, kernel, heads_[h]));
    }
    below.waste[h] = Waste::both(below.waste[h], worst);
  }
}

Contenders::Costs Contenders::costs_of(const Stream& stream, const Preempted& below) const {
  Costs costs;
  for (const Kernel& kernel : stream.kernels) {
    Duration left_unused{};  // by its last blocks
    double most_denied = 0;
    for (std::size_t h = 0; h < heads_.size(); ++h) {
      if (only_user_[h] == &stream) continue;
      left_unused = std::max(left_unused, waste(process_, kernel, heads_[h]).time());
      most_denied = std::max(most_denied, denial(process_, kernel, heads_[h]));
    }
    const Duration found_unused = below.waste[head_index(kernel)].time();
    const Duration tail = kernel.opaque ? Duration{} : std::max(kernel.block, left_unused);
    const Duration denied = kernel.opaque
                                ? kernel.work
                                : times(kernel.work, std::max(1.0, most_denied * kernel.held.most));
    // Nothing preempts the most urgent level, so only its last blocks linger.
    const bool top = stream.level == streams_.back()->level;

    add(costs.in_turn, kernel.run + below.longest_block);
    add(costs.area[index(Payer::preemptor)], kernel.work + left_unused + found_unused);
    add(costs.with_tail[index(Payer::preemptor)], kernel.work + tail + found_unused);
    add(costs.area[index(Payer::resident)],
        top ? std::min(denied, kernel.work + left_unused) : denied);
    add(costs.with_tail[index(Payer::resident)], (top ? kernel.work : denied) + tail);
  }
  finish(costs.in_turn, stream);
  for (JobCost& cost : costs.area) finish(cost, stream);
  for (JobCost& cost : costs.with_tail) finish(cost, stream);
  return costs;
}

}  // namespace takt::streams
