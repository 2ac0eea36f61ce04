#include "device_assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "takt/devices.hpp"

namespace takt {

std::vector<std::string> device_assumptions(const TaskSet& set, const Plan& plan) {
  std::vector<std::string> sentences;
  if (set.platform.devices.empty()) return sentences;
  const std::vector<bool> used = devices_in_use(set);
  if (std::ranges::count(used, true) > 1) {
    sentences.emplace_back(
        "Each GPU keeps its overheads and bandwidths while the others are busy. takt has not run "
        "on several cards.");
  }
  for (std::size_t device = 0; device < used.size(); ++device) {
    const Platform& card = platform_of(set, device);
    if (!used[device] || card.speed == 1) continue;
    sentences.push_back(fmt::format("On {} every kernel takes at most {:.4g} times its wcet.",
                                    card.name, 1 / card.speed));
  }
  if (set.policy == Policy::streams &&
      std::ranges::count(plan.resources, ResourceKind::link, &Resource::kind) > 0) {
    sentences.emplace_back(
        "Copies on the link are issued one at a time, in order, as takt's executor issues them.");
  }
  return sentences;
}

}  // namespace takt
