#pragma once

#include <string_view>

namespace takt {

std::string_view version();

}  // namespace takt
