#include "command.hpp"

namespace takt::cli {

Command analyze_command() {
  return {"analyze", "Bound each task's response time and give a verdict",
          [](Arguments&) -> std::function<Exit()> { return [] { return Exit::bad_input; }; }};
}

}  // namespace takt::cli
