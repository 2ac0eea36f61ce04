#include "card_monitor.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

namespace takt {
namespace {

// From nvml.h, which not every toolkit ships.
constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int function_not_found = 13;
constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
// The power cap, a hardware slowdown, two thermal slowdowns and the power brake. The other reasons
// are idleness and clocks that someone set.
constexpr unsigned long long throttling_reasons = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;

}  // namespace

template <class... Arguments>
int CardMonitor::call(const char* name, Arguments... arguments) const {
  void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
  if (function == nullptr) return function_not_found;
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

// The library is never unloaded: it starts threads of its own.
CardMonitor::CardMonitor(const std::string& card, const std::string& pci_bus_id)
    : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)), machine_{.card = card, .driver = "unknown"} {
  if (call("nvmlInit_v2") != success) library_ = nullptr;
  std::array<char, 80> driver{};
  if (call("nvmlSystemGetDriverVersion", driver.data(), unsigned{driver.size()}) == success) {
    machine_.driver = driver.data();
  }
  if (call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_) != success) {
    device_ = nullptr;
  }
}

CardMonitor::~CardMonitor() {
  call("nvmlShutdown");
}

CardMonitor::Trouble CardMonitor::sample() {
  Trouble trouble;
  if (device_ == nullptr) return trouble;
  unsigned mhz = 0;
  if (call("nvmlDeviceGetClockInfo", device_, sm_clock, &mhz) == success) {
    const auto now = static_cast<int>(mhz);
    machine_.least_sm_mhz = machine_.most_sm_mhz == 0 ? now : std::min(machine_.least_sm_mhz, now);
    machine_.most_sm_mhz = std::max(machine_.most_sm_mhz, now);
  }
  if (call("nvmlDeviceGetClockInfo", device_, memory_clock, &mhz) == success) {
    machine_.memory_mhz = static_cast<int>(mhz);
  }
  unsigned long long reasons = 0;
  call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);
  trouble.throttled = (reasons & throttling_reasons) != 0;

  // With no room for any entry, these return how many there are.
  for (const char* list :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
    unsigned count = 0;
    if (call(list, device_, &count, static_cast<void*>(nullptr)) == insufficient_size) {
      trouble.other_processes += static_cast<int>(count);
    }
  }
  trouble.other_processes = std::max(0, trouble.other_processes - 1);
  return trouble;
}

}  // namespace takt
