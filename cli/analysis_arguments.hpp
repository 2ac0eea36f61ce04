// --method, for the commands that analyse.
#pragma once

#include <string>

#include "command.hpp"
#include "takt/analysis.hpp"

namespace takt::cli {

inline void declare_method(Arguments& arguments, std::string& method) {
  arguments.choice("--method", method, {"auto", "sporadic", "exact"},
                   "sporadic holds for any phasing; exact searches all schedules of a periodic "
                   "set; auto is exact where that is quick");
}

inline Method method_named(const std::string& word) {
  if (word == "auto") return Method::automatic;
  return word == "exact" ? Method::exact : Method::sporadic;
}

}  // namespace takt::cli
