// Kineto traces of made-up applications. Times are in microseconds.
#pragma once

#include <fmt/core.h>

#include <string>

namespace takt::testing {

struct Launched {
  std::string name;
  double at = 0;  // when its 2 us launch call starts
  double length = 0;
  double wait = 0;  // from the call's end to its start on the GPU
  int stream = 13;
  int thread = 1;
  std::string category = "kernel";
  std::string more{};  // further arguments, each followed by a comma
};

class KinetoText {
 public:
  void launch(const Launched& work) {
    call("cudaLaunchKernel", work.at, 2, work.thread);
    event(work.category, work.name, work.stream, work.at + 2 + work.wait, work.length,
          fmt::format(R"({} "device": 0, "context": 1, "stream": {}, "correlation": {}, )"
                      R"("registers per thread": 40, "shared memory": 2048, "grid": [8, 4, 2], )"
                      R"("block": [128, 2, 1])",
                      work.more, work.stream, correlation_));
  }

  void call(const std::string& name, double at, double length, int thread = 1) {
    event("cuda_runtime", name, thread, at, length,
          fmt::format(R"("correlation": {})", ++correlation_));
  }

  void range(const std::string& name, double at, double length, int thread = 1) {
    event("user_annotation", name, thread, at, length, "");
  }

  // One frame of a network of 167 kernels that runs every 10 ms.
  void network(int frame) {
    range("frame", 10'000.0 * frame, 5'000);
    for (int k = 0; k < 167; ++k) {
      launch({.name = fmt::format("layer_{}", k % 23),
              .at = 10'000.0 * frame + 20 * k,
              .length = 5.0 + (frame + k) % 7});
    }
  }

  std::size_t size() const { return events_.size(); }

  std::string json(const std::string& card = "NVIDIA H100 80GB HBM3") const {
    return fmt::format(R"({{"deviceProperties": [{{"id": 0, "name": "{}", "numSms": 46}}], )"
                       R"("traceName": "/home/SECRET", "traceEvents": [{}{{"ph": "i"}}]}})",
                       card, events_);
  }

 private:
  void event(const std::string& category, const std::string& name, int thread, double at,
             double length, const std::string& arguments) {
    events_ += fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": {}, )"
                           R"("ts": {:.3f}, "dur": {:.3f}, "args": {{{}}}}},)"
                           "\n",
                           category, name, thread, at, length, arguments);
  }

  std::string events_;
  int correlation_ = 0;
};

}  // namespace takt::testing
