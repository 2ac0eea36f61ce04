// A card's limits and measured overheads. Every time is a worst case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "takt/size.hpp"
#include "takt/time.hpp"

namespace takt {

// Where a platform's figures come from.
enum class Basis { ideal, measured, assumed };

struct Platform {
  std::string name = "ideal";
  Basis basis = Basis::ideal;
  std::string card{};    // as the driver names it; empty if the figures are for no one card
  std::string driver{};  // the version that was calibrated
  double margin = 0;     // the share that calibration added to its worst samples

  // The dispatch loop.
  Duration handoff{};     // a stage's end, or a release on an idle GPU, to the next stage's start
  int handoff_tasks = 0;  // the most tasks for which `handoff` holds; 0 is any number
  Duration kernel_gap{};  // between two stages of a job when no choice is made between them
  Duration epoch{};       // the least time for which the loop runs before it ends; 0 is for ever
  Duration epoch_gap{};   // lost at each end of an epoch, on top of any handoff
  Duration signal_latency{};  // one crossing between the host and the loop
  Duration host_handoff{};    // what a `launch: host` stage costs on top of a handoff
  Duration wake_up{};         // restarting a loop that has left an idle GPU to others
  std::optional<Duration> checkpoint = Duration{};  // a stage's default; nullopt is `none`

  // Copies and CPU stages.
  Bandwidth upload_bandwidth{};  // 0: a copy takes no time unless it gives a wcet
  Bandwidth download_bandwidth{};
  Bandwidth memory_bandwidth{};  // of the GPU's DRAM; 0: copies and kernels do not compete
  Duration copy_latency{};       // added to each chunk
  Bytes copy_chunk{};            // the most that the executor copies at once; 0 is no limit
  Duration cpu_wake_up{};        // a CPU stage becomes ready, to its thread running
  bool unified_memory = false;   // the CPU shares the GPU's DRAM, as on Jetson

  // Other processes on the card.
  int neighbours = 0;
  Duration time_slice{};  // the longest that one of them keeps the GPU, both switches included
  Duration own_slice{};   // the least that this process then keeps it, while it has work

  // The card.
  int sms = 0;

  friend bool operator==(const Platform&, const Platform&) = default;
};

// `ideal`, `h100` or `assumed`; nullopt for any other name.
std::optional<Platform> preset_platform(std::string_view name);
std::vector<std::string_view> preset_platform_names();

}  // namespace takt
