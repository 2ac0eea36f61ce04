#include "cuda/copies/copies.hpp"

#include <fmt/core.h>

#include "host/case_server.hpp"

namespace takt::cuda {
namespace {

bool is_copy(const Stage& stage) {
  return stage.kind == StageKind::upload || stage.kind == StageKind::download;
}

// A synthetic copy with only a wcet moves what the platform's bandwidth allows in nearly that time.
std::size_t bytes_of(const Platform& platform, const Stage& stage) {
  if (stage.size > Bytes{}) return static_cast<std::size_t>(stage.size.count);
  const Bandwidth rate =
      stage.kind == StageKind::upload ? platform.upload_bandwidth : platform.download_bandwidth;
  const double bytes = 0.9 * ratio(stage.wcet, 1_s) * static_cast<double>(rate.bytes_per_second);
  return std::max<std::size_t>(1, static_cast<std::size_t>(bytes));
}

cudaMemoryType memory_type(const void* pointer) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "to look at a copy's buffer");
  return attributes.type;
}

// A copy to or from pageable memory would hold up the thread that serves every resource.
void check_ends(const CopyEnds& ends, const Stage& stage, std::size_t size,
                const std::string& name) {
  const bool up = stage.kind == StageKind::upload;
  const auto is_throughout = [size](const void* start, cudaMemoryType type) {
    return start != nullptr && memory_type(start) == type &&
           memory_type(static_cast<const std::byte*>(start) + size - 1) == type;
  };
  if (!is_throughout(up ? ends.from : ends.to, cudaMemoryTypeHost)) {
    throw InputError(
        fmt::format("the host end of {} must be {} bytes of pinned memory, from cudaHostAlloc or "
                    "cudaHostRegister",
                    name, size));
  }
  if (!is_throughout(up ? ends.to : ends.from, cudaMemoryTypeDevice)) {
    throw InputError(
        fmt::format("the device end of {} must be {} bytes of device memory", name, size));
  }
}

class CopyRunner : public CaseRunner {
 public:
  CopyRunner(const ServerContext& context, std::size_t resource, const Place& place,
             Admission admission)
      : context_(context),
        place_(place),
        direction_(context.plan.resources[resource].kind == ResourceKind::upload
                       ? cudaMemcpyHostToDevice
                       : cudaMemcpyDeviceToHost),
        chunks_(context.plan.cases.size()),
        stream_of_(context.plan.tasks.size()) {
    for (std::size_t index = 0; index < chunks_.size(); ++index) {
      const Case& of = context.plan.cases[index];
      if (of.resource != resource) continue;
      chunks_[index] = of.piece == 0 ? first_chunk(of) : next_chunk(chunks_[index - 1], of);
      if (stream_of_[of.task] != nullptr) continue;
      if (streams_.empty() || admission == Admission::at_once)
        streams_.push_back(place.make_stream(0));
      stream_of_[of.task] = streams_.back().get();
    }
    exercise_streams();
  }

  // A thread's first calls to CUDA are slow.
  void warm_up() noexcept override {
    reporting([&] {
      place_.enter();
      exercise_streams();
    });
  }

  void begin(const Turn& turn) noexcept override {
    const Chunk& chunk = chunks_[turn.case_index];
    const CopyEnds& ends = (*chunk.ends)[turn.slot];
    reporting([&] {
      check(cudaMemcpyAsync(static_cast<std::byte*>(ends.to) + chunk.offset,
                            static_cast<const std::byte*>(ends.from) + chunk.offset, chunk.size,
                            direction_, stream_of_[context_.plan.cases[turn.case_index].task]),
            "to start a copy");
    });
  }

  std::optional<Ending> ending_of(std::size_t task) noexcept override {
    if (broken_) return std::nullopt;
    const cudaError_t status = cudaStreamQuery(stream_of_[task]);
    if (status == cudaSuccess) return Ending{.end = context_.clock.now()};
    if (status != cudaErrorNotReady) reporting([&] { check(status, "during a copy"); });
    return std::nullopt;
  }

  bool stop(WallTime deadline) noexcept override {
    return wait_until(deadline, [this] {
      return std::ranges::none_of(streams_, [](const OwnedStream& stream) {
        return cudaStreamQuery(stream.get()) == cudaErrorNotReady;
      });
    });
  }

 private:
  struct Chunk {
    std::shared_ptr<const std::vector<CopyEnds>> ends{};  // of its stage, by slot
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  Chunk first_chunk(const Case& of) const {
    const Program& program = context_.program;
    const Stage& stage = program.set.tasks[of.task].stages[of.first_stage];
    const Binding& binding = program.binding(of.task, of.first_stage);
    const std::string name = program.stage_name(of.task, of.first_stage);
    if (stage.size == Bytes{} && !binding.synthetic) {
      throw InputError(fmt::format("{} needs a size, for the executor to copy", name));
    }
    const std::size_t whole = bytes_of(program.set.platform, stage);
    std::vector<CopyEnds> ends;
    for (int slot = 0; slot < program.tasks[of.task].ring->slots(); ++slot) {
      check_ends(ends.emplace_back(binding.copy(slot)), stage, whole, name);
    }
    return {std::make_shared<const std::vector<CopyEnds>>(std::move(ends)), 0,
            of.piece_count == 1 ? whole : static_cast<std::size_t>(of.size.count)};
  }

  static Chunk next_chunk(const Chunk& before, const Case& of) {
    return {before.ends, before.offset + before.size, static_cast<std::size_t>(of.size.count)};
  }

  // CUDA copies a few bytes in another way than many, and sets each way up on its first use.
  void exercise_streams() {
    const bool up = direction_ == cudaMemcpyHostToDevice;
    for (const OwnedStream& stream : streams_) {
      for (const std::size_t size : {std::size_t{64}, scratch_size}) {
        check(
            cudaMemcpyAsync(up ? on_device_.get() : on_host_.get(),
                            up ? on_host_.get() : on_device_.get(), size, direction_, stream.get()),
            "to try a copy");
      }
      synchronize(stream.get(), "to try a copy");
    }
  }

  template <class Action>
  void reporting(Action action) noexcept {
    try {
      action();
    } catch (const std::exception& error) {
      broken_ = true;
      context_.failure.report(error.what());
    }
  }

  static constexpr std::size_t scratch_size = std::size_t{1} << 18U;

  const ServerContext& context_;
  const Place& place_;
  cudaMemcpyKind direction_;
  MappedMemory on_host_ = allocate_mapped(scratch_size);
  DeviceMemory on_device_ = allocate_device(scratch_size);
  std::vector<Chunk> chunks_;  // by case
  std::vector<OwnedStream> streams_;
  std::vector<cudaStream_t> stream_of_;  // by task
  bool broken_ = false;
};

}  // namespace

std::unique_ptr<RealServer> copy_server(const ServerContext& context, std::size_t resource,
                                        const Place& place) {
  const Admission admission =
      context.program.set.policy == Policy::streams ? Admission::at_once : Admission::by_rule;
  return case_server(context, resource, admission,
                     std::make_unique<CopyRunner>(context, resource, place, admission));
}

void bind_synthetic_copies(Program& program) {
  for (std::size_t task = 0; task < program.tasks.size(); ++task) {
    for (std::size_t index = 0; index < program.tasks[task].stages.size(); ++index) {
      const Stage& stage = program.set.tasks[task].stages[index];
      Binding& binding = program.tasks[task].stages[index];
      if (!is_copy(stage) || binding.bound()) continue;
      const std::size_t size = bytes_of(program.set.platform, stage);
      const std::shared_ptr<void> host = allocate_mapped(size);
      const std::shared_ptr<void> device = allocate_device(size);
      binding.copy = [host, device, up = stage.kind == StageKind::upload](int /*slot*/) {
        return up ? CopyEnds{device.get(), host.get()} : CopyEnds{host.get(), device.get()};
      };
      binding.synthetic = true;
    }
  }
}

}  // namespace takt::cuda
