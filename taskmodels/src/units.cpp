#include "takt/units.hpp"

#include "takt/error.hpp"

namespace takt {

Duration parse_duration(std::string_view, Round) {
  throw InputError("times cannot be read");
}
std::string to_text(Duration time) {
  return std::to_string(time.ns) + "ns";
}

}  // namespace takt
