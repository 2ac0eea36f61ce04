// Every format of `takt import`, and traces as `takt validate --trace` reads them.
#include "takt/import.hpp"

#include "fuzz/harness.hpp"

void takt::fuzz::try_input(std::string_view bytes) {
  const std::filesystem::path file = file_with(bytes);
  // The options go by the input's length, so that an input stays a file that takt can be given.
  ImportOptions options{.margin = 0.1};
  if (bytes.size() % 2 == 1) options.periods = {10_ms};
  if (bytes.size() % 3 == 1) options.frames = {"frame"};
  const auto imported = accepted([&] { return import_files({file}, options); });
  if (!imported) return;
  require_round_trip(imported->set);

  const auto run = accepted([&] { return traced_run(imported->set, file); });
  if (!run) return;
  for (const TracedJob& job : run->jobs) {
    require(job.host >= 0_ns && job.queueing >= 0_ns && job.execution >= 0_ns,
            "no part of a response is negative");
  }
}
