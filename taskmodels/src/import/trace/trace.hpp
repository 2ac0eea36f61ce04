// What a profiler saw, whichever one it was.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "import/draft.hpp"

namespace takt::importing {

using NameId = std::uint32_t;

// Each distinct text once, since a trace repeats a few long names millions of times.
class NameTable {
 public:
  NameId add(std::string_view name);
  const std::string& operator[](NameId id) const { return *names_[id]; }

 private:
  std::vector<std::unique_ptr<std::string>> names_;  // they stay put, for the views below
  std::unordered_map<std::string_view, NameId> ids_;
};

inline constexpr std::int64_t no_thread = -1;

// Something that the GPU did. Memsets, copies within the GPU and whole graphs count as kernels.
struct Operation {
  StageKind kind = StageKind::kernel;
  NameId name = 0;
  Instant start{};
  Instant end{};
  int process = 0;
  int device = 0;
  int context = 0;
  int stream = 0;
  std::int64_t correlation = 0;   // shared with the call that launched it; 0 is unknown
  std::optional<int> priority{};  // of its stream, in CUDA's numbering

  std::int64_t blocks = 0;  // 0 if it has no grid
  int threads = 0;
  int registers = 0;
  Bytes size{};  // a block's shared memory, or a copy's bytes
  bool pageable = false;
  bool default_stream = false;

  // From its call. Without one, both times are its start.
  std::int64_t thread = no_thread;
  Instant launched{};
  Instant enqueued{};  // the call's end, but no later than its start on the GPU

  Duration length() const { return end - start; }
  std::pair<int, int> queue() const { return {process, stream}; }
};

// A call into CUDA, or a range that the application named.
struct HostSpan {
  NameId name = 0;
  int process = 0;
  std::int64_t thread = no_thread;  // no_thread for a range that was projected onto the GPU
  Instant start{};
  Instant end{};
  std::int64_t correlation = 0;
};

struct Trace {
  NameTable names{};
  std::vector<Operation> operations{};
  std::vector<HostSpan> calls{};
  std::vector<HostSpan> ranges{};
  Card card{};
  std::vector<std::string> notes{};

  void add(const Operation& operation);  // refuses times that make no sense

  // The last step of a reader: keeps the busiest of the GPUs, ties operations to their calls, and
  // puts them in the order of launch. Throws if there is no GPU work.
  void settle(const std::map<int, Card>& cards);
};

// The legacy default stream of a process's first context. Only SQLite exports say for certain.
inline constexpr int usual_default_stream = 7;

// "HtoD" or "Host-to-Device" in a copy's name is an upload, and so on.
StageKind kind_of_copy(std::string_view name);

// "gemm" for "void ns::gemm<float, 4>(float*)".
std::string short_name(std::string_view name);

}  // namespace takt::importing
