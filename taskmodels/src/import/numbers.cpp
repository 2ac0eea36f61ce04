#include "import/numbers.hpp"

#include <charconv>
#include <cmath>

#include "takt/error.hpp"
#include "takt/text.hpp"

namespace takt::importing {

std::optional<std::int64_t> scaled_number(std::string_view text, long double scale) {
  if (text.empty()) return std::nullopt;
  long double value = 0;
  std::int64_t whole = 0;
  if (const auto read = std::from_chars(text.begin(), text.end(), whole);
      read.ptr == text.end() && read.ec == std::errc{}) {
    value = static_cast<long double>(whole);
  } else if (const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
             end != text.end() || error != std::errc{}) {
    throw InputError(in_quotes(text) + " is not a number");
  }
  value *= scale;
  if (!(std::abs(value) < 4e18L)) throw InputError(in_quotes(text) + " is out of range");
  return std::llround(value);
}

}  // namespace takt::importing
