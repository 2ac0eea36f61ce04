// The time and memory that `takt import` takes for a Kineto trace of 500 MB.
#include <fmt/core.h>

#include "support/kineto_text.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

int main() {
  using namespace takt::literals;
  using namespace takt::testing;
  const Scratch scratch;
  {
    KinetoText trace;
    for (int frame = 0; trace.size() < 500'000'000; ++frame) trace.network(frame);
    scratch.write("large.json", trace.json());
  }
  for (const char* frame : {"--frame=frame", "--group=200us"}) {
    // The limit is on address space, in KiB, and so above the memory that is used.
    const Finished run =
        run_command({"/bin/sh", "-c", R"(ulimit -v 1000000 && exec "$0" import "$1" "$2")",
                     program_path("takt"), scratch.path("large.json"), frame});
    if (run.status != 0) {
      fmt::print("{}", run.err);
      return run.err.find("without its importers") == std::string::npos ? 1 : 0;
    }
    fmt::print("import of 500 MB with {}, within 1 GB: {:.1f} s of CPU time\n", frame,
               ratio(run.cpu_time, 1_s));
  }
}
