#pragma once

#include <set>
#include <string>
#include <vector>

#include "import/trace/trace.hpp"

namespace takt::importing {

// The trace's tasks. Those of `options.frames` that it has are added to `frames_found`.
std::vector<Draft> drafts_of(const Trace& trace, const std::string& stem,
                             const ImportOptions& options, std::set<std::string>& frames_found,
                             Remarks& remarks);

}  // namespace takt::importing
