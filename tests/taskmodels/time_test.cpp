#include "takt/time.hpp"

#include "support/check.hpp"
#include "takt/display.hpp"
#include "takt/size.hpp"

using namespace takt;

TEST_CASE("time arithmetic that overflows throws") {
  const Duration longest{INT64_MAX};
  CHECK_THROWS_AS(longest + 1_ns, std::overflow_error);
  CHECK_THROWS_AS(longest * 2, std::overflow_error);
  CHECK_THROWS_AS(scaled_up(longest, 1.5), std::overflow_error);
  CHECK(longest - 1_ns + 1_ns == longest);
}

TEST_CASE("division and scaling round the way that they say") {
  CHECK(ceil_div(7_ns, 2_ns) == 4);
  CHECK(ceil_div(8_ns, 2_ns) == 4);
  CHECK(floor_div(7_ns, 2_ns) == 3);
  CHECK(scaled_up(3_ns, 0.5) == 2_ns);
  CHECK(scaled_down(3_ns, 0.5) == 1_ns);
  CHECK(transfer_time(Bytes{1}, Bandwidth{3}) == 333'333'334_ns);
}

TEST_CASE("a displayed bound is never too low, nor displayed slack too high") {
  CHECK(display(1'234'001_ns) == "1.235 ms");
  CHECK(display_down(1'234'999_ns) == "1.234 ms");
  CHECK(display_down(Duration{-1'234'001}) == "-1.235 ms");
  CHECK(display(999'999_ns) == "1 ms");
  CHECK(display(200_us) == "200 us");
  CHECK(display(0_ns) == "0 ns");
  CHECK(display(36'000_s) == "36000 s");
}
