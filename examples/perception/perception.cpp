#include "perception.hpp"

#include <array>
#include <thread>
#include <vector>

#include "models.hpp"

namespace perception {
namespace {

using namespace takt::literals;

constexpr int slots = 4;

FrameInfo info_of(std::uint32_t frame) {
  return {frame, 1 + static_cast<float>(frame % 8) / 8};
}

// One sensor and the model that it feeds. The model is null where there is no GPU to hold it.
class Sensor {
 public:
  Sensor(takt::Executor& executor, const char* task, const char* stage,
         std::unique_ptr<Model> model)
      : model_(std::move(model)),
        feed_(executor.feed(task)),
        period_(executor.task_set().tasks[takt::task_named(executor.task_set(), task)].period.ns) {
    executor.set_ring(task, slots, FrameInfo{});
    executor.bind(task, stage, [this](const takt::Call& call) {
      model_->enqueue(call.stream, call.slot, call.parameters<FrameInfo>());
    });
    // The slot is still this job's while the callback runs.
    executor.on_completion(task, [this](const takt::Completion& done) {
      if (!model_ || done.job.end != takt::JobEnd::completed) return;
      results_.push_back({frame_in_.at(done.job.slot), model_->digest(done.job.slot)});
    });
  }

  // The body of the sensor's thread.
  void produce(const std::stop_token& stop) {
    auto next = std::chrono::steady_clock::now();
    for (std::uint32_t number = 0; !stop.stop_requested(); ++number) {
      std::this_thread::sleep_until(next += period_);
      std::optional<takt::Frame> frame = feed_.acquire();
      if (!frame) continue;  // every slot is in use; the statistics count that
      if (model_) model_->sense(frame->slot(), number);
      frame->parameters<FrameInfo>() = info_of(number);
      frame_in_.at(frame->slot()) = number;
      frame->trigger(next);
    }
  }

  void check_outputs(Result& result) const {
    for (const auto& [frame, digest] : results_) {
      ++result.frames_checked;
      if (model_->run_unscheduled(info_of(frame)) != digest) ++result.frames_wrong;
    }
    // Equal outputs would prove nothing if they did not depend on the frame.
    for (std::size_t i = 1; i < results_.size(); ++i) {
      if (results_[i].digest == results_[i - 1].digest) ++result.frames_wrong;
    }
  }

 private:
  struct Output {
    std::uint32_t frame;
    std::uint64_t digest;
  };

  std::unique_ptr<Model> model_;
  takt::Feed feed_;
  std::chrono::nanoseconds period_;
  std::array<std::uint32_t, slots> frame_in_{};
  std::vector<Output> results_;
};

}  // namespace

Result run(const takt::TaskSet& set, const takt::ExecutorOptions& options, takt::Duration time) {
  const bool on_gpu = options.device == takt::Device::gpu;
  // What the stages use is declared first, so that it outlives the executor.
  std::optional<Controller> controller;
  std::optional<Sensor> camera;
  std::optional<Sensor> radar;
  takt::Executor executor(set, options);

  if (on_gpu) controller.emplace();
  executor.bind("control", "solve",
                [&](const takt::Call& call) { controller->enqueue(call.stream); });
  executor.set_ring("control", slots);
  camera.emplace(executor, "camera", "network", on_gpu ? make_camera_network(slots) : nullptr);
  radar.emplace(executor, "radar", "spectrum", on_gpu ? make_radar(slots) : nullptr);

  if (on_gpu) executor.profile({.sustained = 300_ms});
  executor.start();
  {
    const std::jthread camera_thread([&](const std::stop_token& stop) { camera->produce(stop); });
    const std::jthread radar_thread([&](const std::stop_token& stop) { radar->produce(stop); });
    executor.run_for(time);
  }
  executor.stop();

  Result result{executor.statistics(), executor.bounds()};
  camera->check_outputs(result);
  radar->check_outputs(result);
  return result;
}

}  // namespace perception
