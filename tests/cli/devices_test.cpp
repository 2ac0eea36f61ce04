// Several GPUs, from the command line.
#include "support/check.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

using namespace takt::testing;

TEST_CASE("a set that tune has balanced is analysed, simulated and validated on its devices") {
  const Scratch scratch;
  const std::string example = source_path("examples/two-gpus.yaml");
  const std::string tuned = scratch.path("tuned.yaml");
  const std::string run = scratch.path("run.takt");
  CHECK_CONTAINS(run_takt({"tune", example, "--devices", "balance", "-o", tuned}).out,
                 "device of map: main -> side");
  CHECK_CONTAINS(run_takt({"analyze", tuned}).out, "32%  camera, radar, map");
  CHECK(run_takt({"simulate", tuned, "--random", "-o", run}).status == 0);
  CHECK_CONTAINS(run_takt({"validate", run}).out, "kept their bounds");

  CHECK_CONTAINS(run_takt({"tune", example, "--devices", "energy"}).out, "Modelled mean power");
  CHECK(run_takt({"tune", example, "--devices", "luck"}).status == 2);
}
