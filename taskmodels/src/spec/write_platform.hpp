#pragma once

#include <string>

#include "takt/platform.hpp"

namespace takt::spec {

// The `platform` key of a spec, as briefly as the presets allow.
std::string platform_entry(const Platform& platform);

}  // namespace takt::spec
