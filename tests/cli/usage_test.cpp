#include "support/check.hpp"
#include "support/program.hpp"

using namespace takt::testing;

TEST_CASE("help exits 0, and a missing or unknown command exits 2") {
  CHECK(run_takt({"--help"}).status == 0);
  CHECK(run_takt({}).status == 2);
  const Finished unknown = run_takt({"analyse"});
  CHECK(unknown.status == 2);
  CHECK_CONTAINS(unknown.err, "analyse");
}
