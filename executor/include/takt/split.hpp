// Binds a stage whose items are shared between the GPU and a core. docs/split.md is the guide.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "takt/executor.hpp"

namespace takt {

struct ItemRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;  // one past the last

  std::int64_t size() const { return end - begin; }
  friend bool operator==(ItemRange, ItemRange) = default;
};

// Processes the items of a range, which is never empty. It is called up to three times in a job,
// and after it has set `*call.fault`, again with the same range if the job has a retry left.
using SplitFunction = std::function<void(const Call&, ItemRange)>;

// The two sides run at the same time, on different threads and different items.
struct SplitWork {
  SplitFunction gpu{};       // enqueues on `call.stream`
  SplitFunction cpu{};       // does the work
  SplitFunction stand_in{};  // for `gpu` on the virtual device; by default, `cpu`
};

// Before `start`. Throws InputError unless the stage is a split that is not yet bound.
void bind_split(Executor& executor, std::string_view task, std::string_view stage,
                const SplitWork& work);

}  // namespace takt
