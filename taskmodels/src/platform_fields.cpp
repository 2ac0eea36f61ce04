#include "takt/platform_fields.hpp"

#include <array>

namespace takt {

std::span<const PlatformField> platform_fields() {
  static constexpr auto fields = std::to_array<PlatformField>({
      {"name", &Platform::name, "What results call this platform."},
      {"basis", &Platform::basis, "Where the figures come from."},
      {"card", &Platform::card, "The card that was measured, as its driver names it."},
      {"driver", &Platform::driver, "The driver that was measured."},
      {"margin", &Platform::margin, "The share that calibration added to its worst samples."},
      {"handoff", &Platform::handoff,
       "From a stage's end, or a release on an idle GPU, to the start of the next stage."},
      {"handoff_tasks", &Platform::handoff_tasks,
       "The most tasks for which the handoff holds; 0 is any number."},
      {"kernel_gap", &Platform::kernel_gap,
       "Between two stages of a job when no choice is made between them."},
      {"epoch", &Platform::epoch,
       "The least time for which the dispatch loop runs before it ends."},
      {"epoch_gap", &Platform::epoch_gap, "Lost at each end of an epoch."},
      {"signal_latency", &Platform::signal_latency, "One crossing between the host and the loop."},
      {"host_handoff", &Platform::host_handoff,
       "What a stage with launch: host costs on top of a handoff."},
      {"wake_up", &Platform::wake_up, "Restarting a loop that has left an idle GPU to others."},
      {"checkpoint", &Platform::checkpoint, "The checkpoint of a stage that gives none."},
      {"upload_bandwidth", &Platform::upload_bandwidth, "From pinned host memory to the GPU."},
      {"download_bandwidth", &Platform::download_bandwidth, "From the GPU to pinned host memory."},
      {"memory_bandwidth", &Platform::memory_bandwidth, "Of the GPU's DRAM."},
      {"copy_latency", &Platform::copy_latency, "Added to each chunk of a copy."},
      {"copy_chunk", &Platform::copy_chunk, "The most that the executor copies at once."},
      {"cpu_wake_up", &Platform::cpu_wake_up,
       "From a CPU stage being ready to its thread running."},
      {"unified_memory", &Platform::unified_memory, "Whether the CPU shares the GPU's DRAM."},
      {"neighbours", &Platform::neighbours, "Other processes that use the card."},
      {"time_slice", &Platform::time_slice,
       "The longest that another process keeps the GPU, both switches included."},
      {"own_slice", &Platform::own_slice,
       "The least that a process with work keeps the GPU once it has it."},
      {"sms", &Platform::sms, "Streaming multiprocessors."},
  });
  return fields;
}

}  // namespace takt
