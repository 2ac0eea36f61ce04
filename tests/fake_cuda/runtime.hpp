// The few functions of CUDA's runtime that copies need, over host memory and for two GPUs. They
// refuse what CUDA's documentation forbids. A copy ends at once.
#pragma once

namespace takt::testing {

// Whether the two GPUs can reach each other's memory. Peer access is then off again.
void set_fake_link(bool present);

}  // namespace takt::testing
