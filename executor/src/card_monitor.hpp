#pragma once

#include <memory>
#include <string>

#include "takt/recording.hpp"

namespace takt {

// Samples a card through NVML, which is loaded at run time. What cannot be read, as on a Jetson,
// is left unknown.
class CardMonitor {
 public:
  struct Trouble {
    bool throttled = false;
    int other_processes = 0;
  };

  CardMonitor(const std::string& card, const std::string& pci_bus_id);
  CardMonitor(const CardMonitor&) = delete;
  CardMonitor& operator=(const CardMonitor&) = delete;
  ~CardMonitor();

  // Also widens the range of clocks in machine().
  Trouble sample();
  const Machine& machine() const { return machine_; }

 private:
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const;

  void* library_;
  void* device_ = nullptr;
  Machine machine_;
};

}  // namespace takt
