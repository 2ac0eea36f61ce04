// Runs the takt program as a user would.
#pragma once

#include <string>
#include <vector>

namespace takt::testing {

struct Finished {
  int status = -1;  // 128 + N if signal N ended it
  std::string out;
  std::string err;
};

Finished run_command(const std::vector<std::string>& words);
Finished run_takt(std::vector<std::string> arguments);

}  // namespace takt::testing
