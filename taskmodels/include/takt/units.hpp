// Quantities as specs and the command line spell them.
#pragma once

#include <string>
#include <string_view>

#include "takt/size.hpp"
#include "takt/time.hpp"

namespace takt {

// Which way to go when a value is not a whole number of nanoseconds or bytes.
enum class Round { down, up };

// These throw InputError with the cause alone; the caller adds where the text came from.
Duration parse_duration(std::string_view text, Round round = Round::up);
Duration parse_rate_as_period(std::string_view text);  // rounded down
Bytes parse_bytes(std::string_view text);
Bandwidth parse_bandwidth(std::string_view text);

// The shortest text that parses back to exactly this value, such as "2.003ms".
std::string to_text(Duration time);
std::string to_text(Bytes size);
std::string to_text(Bandwidth bandwidth);

}  // namespace takt
