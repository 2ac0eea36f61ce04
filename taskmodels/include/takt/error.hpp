#pragma once

#include <stdexcept>

namespace takt {

// Something that the user gave is wrong. The message is complete and meant to be shown as it is.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The work needs a GPU, and there is none that can be used.
class NoGpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace takt
