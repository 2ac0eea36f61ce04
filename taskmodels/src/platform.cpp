#include "takt/platform.hpp"

namespace takt {
namespace {

// docs/platforms.md says where each figure comes from.
Platform h100() {
  return {
      .name = "h100",
      .basis = Basis::measured,
      .card = "NVIDIA H100 80GB HBM3",
      .handoff = 13_us,
      .handoff_tasks = 32,
      .kernel_gap = 1'500_ns,
      .epoch = 20_ms,
      .epoch_gap = 19_us,
      .signal_latency = 15_us,
      .host_handoff = 100_us,
      .wake_up = 100_us,
      .checkpoint = std::nullopt,
      .upload_bandwidth = {45'000'000'000},
      .download_bandwidth = {45'000'000'000},
      .memory_bandwidth = {2'500'000'000'000},
      .copy_latency = 15_us,
      .copy_chunk = mebibytes(2),
      .cpu_wake_up = 500_us,
      .time_slice = 2'500_us,
      .own_slice = 1_ms,
      .sms = 132,
  };
}

Platform assumed() {
  return {
      .name = "assumed",
      .basis = Basis::assumed,
      .handoff = 60_us,
      .handoff_tasks = 256,
      .kernel_gap = 10_us,
      .epoch = 20_ms,
      .epoch_gap = 100_us,
      .signal_latency = 100_us,
      .host_handoff = 500_us,
      .wake_up = 500_us,
      .checkpoint = std::nullopt,
      .upload_bandwidth = {5'000'000'000},
      .download_bandwidth = {5'000'000'000},
      .memory_bandwidth = {50'000'000'000},
      .copy_latency = 100_us,
      .copy_chunk = mebibytes(1),
      .cpu_wake_up = 1_ms,
      .unified_memory = true,
      .time_slice = 5_ms,
      .own_slice = 500_us,
      .sms = 16,
  };
}

}  // namespace

std::optional<Platform> preset_platform(std::string_view name) {
  if (name == "ideal") return Platform{};
  if (name == "h100") return h100();
  if (name == "assumed") return assumed();
  return std::nullopt;
}

std::vector<std::string_view> preset_platform_names() {
  return {"ideal", "h100", "assumed"};
}

}  // namespace takt
