// Measures a card's overheads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "takt/platform.hpp"

namespace takt {

struct CalibrationOptions {
  int ordinal = 0;
  double margin = 0.15;     // the share that is added to the worst sample of each figure
  Duration duration = 2_s;  // of each experiment
  int tasks = 32;           // for how many tasks the handoff is measured
  std::function<void(std::string_view)> announce{};  // told of each experiment as it begins
};

// The samples behind one figure of the platform.
struct Measurement {
  std::string key{};
  std::int64_t samples = 0;
  Duration median{};
  Duration worst{};
  Duration figure{};
};

struct Calibration {
  Platform platform{};
  std::vector<Measurement> measurements{};
  Duration host_stall{};  // the longest that a pinned, spinning thread was kept from running
  std::vector<std::string> findings{};  // such as behaviour that differs from the model
};

// Needs the GPU to itself. Throws NoGpuError or RunError.
Calibration calibrate(const CalibrationOptions& options = {});

}  // namespace takt
