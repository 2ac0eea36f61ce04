#include "import/draft.hpp"

#include <fmt/core.h>

#include "takt/text.hpp"

namespace takt::importing {

Platform platform_for(const Card& card) {
  for (const std::string_view name : preset_platform_names()) {
    Platform preset = *preset_platform(name);
    if (!card.name.empty() && preset.card == card.name) return preset;
  }
  Platform platform = *preset_platform("assumed");
  if (!card.name.empty()) platform.name = fmt::format("assumed ({})", Namer().unique(card.name));
  const auto take = []<class T>(T& limit, T known) {
    if (known > T{}) limit = known;
  };
  take(platform.sms, card.sms);
  take(platform.threads_per_sm, card.threads_per_sm);
  take(platform.registers_per_sm, card.registers_per_sm);
  take(platform.blocks_per_sm, card.blocks_per_sm);
  take(platform.shared_memory_per_sm, card.shared_memory_per_sm);
  return platform;
}

std::vector<Stage> grouped(const std::vector<Stage>& stages, Duration limit, Duration gap) {
  std::vector<Stage> result;
  std::vector<std::size_t> members;
  bool open = false;
  for (const Stage& stage : stages) {
    const bool is_short = stage.kind == StageKind::kernel && stage.wcet * 4 < limit;
    if (is_short && open && result.back().wcet + gap + stage.wcet <= limit) {
      Stage& group = result.back();
      group.wcet += gap + stage.wcet;
      group.bcet += stage.bcet;
      group.shape = {};
      ++members.back();
    } else {
      result.push_back(stage);
      members.push_back(1);
    }
    open = is_short;
  }
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (members[i] == 1) continue;
    result[i].name = fmt::format("{}+{}", first_bytes(result[i].name, 48), members[i] - 1);
  }
  return result;
}

std::string Namer::unique(std::string_view wanted) {
  std::string base = printable(first_bytes(wanted, 64));
  base.erase(base.find_last_not_of(' ') + 1);
  if (base.empty()) base = "unnamed";
  std::string name = base;
  while (!taken_.insert(name).second) name = fmt::format("{}-{}", base, ++repeats_[base] + 1);
  return name;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace takt::importing
