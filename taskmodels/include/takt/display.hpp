// Quantities as people read them. Files use the exact forms of units.hpp instead.
#pragma once

#include <string>

#include "takt/time.hpp"

namespace takt {

// Four significant digits in a fitting unit, such as "1.234 ms". Rounds toward positive infinity,
// so that a bound is never shown too low.
std::string display(Duration time);

// The same, rounded toward negative infinity: for slack and best cases.
std::string display_down(Duration time);

// The same, rounded to the nearest: for a period, a deadline or another time that the user gave.
std::string display_given(Duration time);

}  // namespace takt
