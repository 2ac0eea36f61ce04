#include "support/check.hpp"
#include "takt/analysis.hpp"

using namespace takt;

TEST_CASE("a bound meets a deadline that it equals, and no bound meets none") {
  const Task task{.period = 1_ms, .deadline = 1_ms};
  CHECK(meets_deadline(task, {.worst = 1_ms}));
  CHECK_FALSE(meets_deadline(task, {.worst = 1_ms + 1_ns}));
  CHECK_FALSE(meets_deadline(task, {}));
  CHECK(meets_deadline(Task{.best_effort = true}, {}));
}
