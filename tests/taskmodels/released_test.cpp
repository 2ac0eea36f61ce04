// Files as a release wrote them. They never change, and must open in every later version.
#include "support/check.hpp"
#include "support/paths.hpp"
#include "takt/spec.hpp"

using namespace takt;
using namespace takt::testing;

TEST_CASE("a platform file from takt calibrate 0.1.0 opens whole") {
  const Platform platform = load_platform(source_path("tests/data/format-1-platform.yaml"));
  CHECK(platform.basis == Basis::measured);
  CHECK(platform.handoff == 19_us);
  CHECK(platform.sms == 132);
  CHECK(platform.unshaped_slowdown == 2);
  CHECK_FALSE(platform.power.has_value());
}
