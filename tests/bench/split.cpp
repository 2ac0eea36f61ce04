// Ways of splitting a stage between the GPU and a core, in virtual time. Nothing here is timed on a
// card: tests/gpu/split_test.cpp does that.
#include <fmt/core.h>

#include "support/split_loads.hpp"

using namespace takt::testing;

int main() {
  constexpr int jobs = 1000;
  fmt::print("Simulated: the mean of {} jobs, above that of the ideal split in hindsight.\n", jobs);
  fmt::print("{:<13} {:<14} {:>10} {:>9} {:>11} {:>8} {:>10}\n", "GPU / CPU", "load", "ideal (us)",
             "GPU only", "best fixed", "dynamic", "predicted");
  for (const SplitMachine& machine : split_machines()) {
    for (const SplitLoad& load : split_loads()) {
      const SplitJobs times{machine, load, jobs};
      const double ideal = times.ideal();
      const auto excess = [&](double time) { return 100 * (time / ideal - 1); };
      fmt::print("{:<13} {:<14} {:10.0f} {:8.1f}% {:10.1f}% {:7.1f}% {:9.1f}%\n", machine.name,
                 load.name, ideal / 1e3, excess(times.gpu_only()), excess(times.best_fixed()),
                 excess(times.dynamic()), excess(times.predicted()));
    }
  }
}
