#include "streams/sharing.hpp"

#include <algorithm>

namespace takt::streams {
namespace {

// A light block may be kept out by the registers of others as well as by their threads.
bool fits_beside(const Kernel& resident, const Head& head) {
  return head.needs == Head::Needs::threads && resident.few_registers;
}

}  // namespace

Head head_of(const Kernel& kernel) {
  if (kernel.opaque) return {Head::Needs::empty_gpu};
  // The SM may have to drain to change its shared-memory split, or to have its registers in a row.
  if (!kernel.light()) return {Head::Needs::empty_sm};
  return {Head::Needs::threads, kernel.warps, kernel.held.most};
}

double denial(const Process& process, const Kernel& resident, const Head& head) {
  if (resident.opaque || head.needs == Head::Needs::empty_gpu) return std::max(1, process.sms);
  if (!fits_beside(resident, head)) return 1;
  const double by_threads = static_cast<double>(divide_up(resident.warps, head.warps)) / head.held;
  const double by_shared_memory = resident.uses_shared_memory ? 1.0 / resident.held.least : 0;
  return std::min(1.0, std::max(by_threads, by_shared_memory));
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
  double share = 1 - used;
  if (fits_beside(resident, head)) {
    share = std::min({share, process.most_idle, (head.warps - 1.0) / process.warps_per_sm});
  }
  const double of_all_blocks = static_cast<double>(resident.blocks) * unused / process.sms;
  return {share, resident.block, times(resident.block, std::min(share, of_all_blocks))};
}

}  // namespace takt::streams
