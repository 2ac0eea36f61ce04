// The time and memory that `takt import` takes for a Kineto trace of 500 MB.
#include <fmt/core.h>

#include <chrono>

#include "support/kineto_text.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

int main() {
  using namespace takt::testing;
  const Scratch scratch;
  {
    KinetoText trace;
    for (int frame = 0; trace.size() < 500'000'000; ++frame) {
      trace.range("frame", 10'000.0 * frame, 5'000);
      for (int k = 0; k < 167; ++k) {
        trace.launch({.name = fmt::format("layer_{}", k % 23),
                      .at = 10'000.0 * frame + 20 * k,
                      .length = 5.0 + (frame + k) % 7});
      }
    }
    scratch.write("large.json", trace.json());
  }
  for (const char* frame : {"--frame=frame", "--group=200us"}) {
    const auto start = std::chrono::steady_clock::now();
    // The limit is on address space, in KiB, and so above the memory that is used.
    const Finished run =
        run_command({"/bin/sh", "-c", R"(ulimit -v 1000000 && exec "$0" import "$1" "$2")",
                     program_path("takt"), scratch.path("large.json"), frame});
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (run.status != 0) {
      fmt::print("{}", run.err);
      return run.err.find("without its importers") == std::string::npos ? 1 : 0;
    }
    fmt::print("import of 500 MB with {}, within 1 GB: {:.1f} s\n", frame, taken.count());
  }
}
