#pragma once

#include <variant>

#include "queue.hpp"
#include "takt/breach.hpp"
#include "takt/job.hpp"

namespace takt {

// What the dispatch path hands to the threads that may take their time.
using Event = std::variant<Turn, Job, Breach>;
using EventQueue = Queue<Event>;

// Over half a second of the most that a dispatch loop can do.
inline constexpr std::size_t event_queue_size = 1U << 17U;

}  // namespace takt
