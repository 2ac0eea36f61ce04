#include <fmt/core.h>

#include <filesystem>

#include "command.hpp"
#include "table.hpp"
#include "takt/calibration.hpp"
#include "takt/display.hpp"
#include "takt/error.hpp"
#include "takt/files.hpp"
#include "takt/spec.hpp"

namespace takt::cli {
namespace {

struct Options {
  CalibrationOptions calibration;
  std::uint64_t device = 0;
  std::uint64_t tasks = static_cast<std::uint64_t>(calibration.tasks);
  std::string output;
};

constexpr const char* default_output = "platform.yaml";

int as_int(std::uint64_t value) {
  return static_cast<int>(std::min<std::uint64_t>(value, INT32_MAX));
}

void print(const Calibration& calibration) {
  const Platform& platform = calibration.platform;
  fmt::print("Measured on {}, driver {}. Each figure is the worst sample plus {:g}%.\n\n",
             platform.card, platform.driver, platform.margin * 100);
  Table table("<>>>>", {"", "samples", "median", "worst", "figure"});
  for (const Measurement& row : calibration.measurements) {
    table.add({row.key, std::to_string(row.samples), display(row.median), display(row.worst),
               display(row.figure)});
  }
  table.print();
  if (!calibration.findings.empty()) fmt::print("\n");
  for (const std::string& finding : calibration.findings) fmt::print("  - {}\n", finding);
}

Exit run(const Options& options) {
  if (options.output.empty() && std::filesystem::exists(default_output)) {
    throw InputError(fmt::format("{0} exists already; `-o {0}` replaces it", default_output));
  }
  const std::filesystem::path file = options.output.empty() ? default_output : options.output;
  check_writable(file);

  CalibrationOptions chosen = options.calibration;
  chosen.ordinal = as_int(options.device);
  chosen.tasks = as_int(options.tasks);
  chosen.announce = [](std::string_view what) { fmt::print(stderr, "measuring {}\n", what); };
  const Calibration calibration = calibrate(chosen);
  write_file(file, to_yaml(calibration.platform));
  print(calibration);
  fmt::print("\nWrote {0}. Use it with `platform: {0}` or --platform.\n", file.string());
  return Exit::ok;
}

std::function<Exit()> declare(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  arguments.option("-o,--output", options->output,
                   "The platform file to write; by default platform.yaml");
  arguments.option("--margin", options->calibration.margin,
                   "The share that is added to each worst sample");
  arguments.option("--duration", options->calibration.duration,
                   "Of each experiment; longer ones see rarer delays");
  arguments.option("--tasks", options->tasks, "Measure the handoff for up to this many tasks");
  arguments.option("--device", options->device, "CUDA's number for the GPU");
  return [options] { return run(*options); };
}

}  // namespace

Command calibrate_command() {
  return {"calibrate", "Measure this card's overheads and write a platform file", declare};
}

}  // namespace takt::cli
