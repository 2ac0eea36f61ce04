#include "streams/sharing.hpp"

#include <algorithm>

namespace takt::streams {
namespace {

// Otherwise one block of `resident` can close an SM: by the split that it keeps in place, or by
// leaving the free registers in pieces. The split is at least what the resident itself needs.
bool fits_beside(const Process& process, const Kernel& resident, const Head& head) {
  const std::int64_t split = std::max(process.least_split, resident.split.needed);
  return head.needs == Head::Needs::room && resident.plain && head.split <= split;
}

}  // namespace

Head head_of(const Kernel& kernel) {
  if (kernel.opaque) return {Head::Needs::empty_gpu};
  if (!kernel.plain) return {Head::Needs::empty_sm};
  return {Head::Needs::room, kernel.needs.warps, kernel.needs.shared_memory, kernel.split.needed,
          kernel.held.most};
}

// Cut each resource of the SM into `held` equal places. A block spoils those that it touches.
double denial(const Process& process, const Kernel& resident, const Head& head) {
  if (resident.opaque || head.needs == Head::Needs::empty_gpu) return std::max(1, process.sms);
  if (!fits_beside(process, resident, head)) return 1;
  std::int64_t places = divide_up(resident.needs.warps * head.held, process.warps_per_sm);
  if (head.shared_memory > 0) {
    places = std::max(places, std::min(divide_up(resident.needs.shared_memory, head.shared_memory),
                                       divide_up(head.held, resident.held.least)));
  }
  return std::min(1.0, static_cast<double>(places) / head.held);
}

double total_denial(const Process& process, const Kernel& resident, const Head& head) {
  return static_cast<double>(resident.blocks) * denial(process, resident, head) /
         std::max(1, process.sms);
}

Duration Waste::time() const {
  return std::min(total, times(longest, share));
}

Waste Waste::either(const Waste& a, const Waste& b) {
  return {std::max(a.share, b.share), std::max(a.longest, b.longest), std::max(a.total, b.total)};
}

Waste Waste::both(const Waste& a, const Waste& b) {
  Waste sum = either(a, b);
  sum.total = a.total + b.total;
  return sum;
}

Waste waste(const Process& process, const Kernel& resident, const Head& head) {
  if (resident.opaque) return {};
  if (head.needs == Head::Needs::empty_gpu) return {1, resident.life, resident.life};
  const double used = 1.0 / resident.held.most;
  const double unused = denial(process, resident, head) - used;
  if (unused <= 0) return {};
  double share = std::min({1 - used, resident.most_idle, resident.lingers});
  if (fits_beside(process, resident, head)) {
    share = std::min({share, process.most_idle, 1.0 / head.held});
  }
  const double of_all_blocks = static_cast<double>(resident.blocks) * unused / process.sms;
  return {share, resident.block, times(resident.block, std::min(share, of_all_blocks))};
}

}  // namespace takt::streams
