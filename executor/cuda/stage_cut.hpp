#pragma once

#include "cuda/place.hpp"
#include "cuda/synthetic.hpp"
#include "gpu.hpp"

namespace takt::cuda {

// As Gpu::cut.
std::vector<Gpu::Piece> cut_stage(const Program& program, std::size_t task, std::size_t stage,
                                  Duration limit, const Place& place, const LargeBuffer& buffer);

}  // namespace takt::cuda
