// Measures bound stages and writes what it finds into the program's task set.
#pragma once

#include "gpu.hpp"

namespace takt {

// Each returns a sentence for every kernel that alone is longer than its stage's `max_piece`.

// Cuts the stages that have `max_piece` and no cut yet. The pieces' times are measured, and raised
// to add up to the stage's wcet if that is more.
std::vector<std::string> cut_stages(Gpu& gpu, Program& program, double margin);

// Cuts afresh, and replaces every wcet and bcet.
std::vector<std::string> profile_stages(const std::shared_ptr<Gpu>& gpu, Program& program,
                                        const ProfileOptions& options);

}  // namespace takt
