#include "cuda/stage_cut.hpp"

#include "cuda/graphs.hpp"
#include "cuda/stage_work.hpp"
#include "cutting.hpp"

namespace takt::cuda {

// Each trial runs the whole graph, with the clock read around the nodes in question. Running those
// alone would give them stale inputs, which can crash a kernel that indexes by its data. The cache
// is flushed first, as another task may do between two pieces.
std::vector<Gpu::Piece> cut_stage(const Program& program, std::size_t task, std::size_t stage,
                                  Duration limit, const Place& place, const LargeBuffer& buffer) {
  place.enter();
  const StageWork work(program, lower(program.set));
  const OwnedStream owned_stream = place.make_capture_stream();
  cudaStream_t stream = owned_stream.get();
  const DeviceArray<TurnControl> control{std::vector<TurnControl>(1)};
  const DeviceArray<std::int64_t> stamps(2);
  const OwnedGraph graph = work.graph({task, stage, 0}, {place, stream, control.data()});
  const OwnedGraph before = record(stream, [&] {
    buffer.flush_cache(stream);
    launch_clock_reader(stream, stamps.data(), {});
  });
  const OwnedGraph after =
      record(stream, [&] { launch_clock_reader(stream, stamps.data() + 1, {}); });

  const std::string doing = "to time " + program.stage_name(task, stage);
  const auto time_of = [&](std::size_t first, std::size_t end) {
    const OwnedExec trial =
        instantiate(bracketed(graph.get(), first, end, before.get(), after.get()).get(), false);
    check(cudaGraphUpload(trial.get(), stream), doing);
    // The middle of three, since one disturbed trial would end a piece early.
    std::array<Duration, 3> times;
    for (Duration& time : times) {
      check(cudaGraphLaunch(trial.get(), stream), doing);
      synchronize(stream, doing);
      time = {stamps.read(1) - stamps.read(0)};
    }
    std::ranges::sort(times, {}, &Duration::ns);
    return times[1];
  };

  const std::vector<cudaGraphNode_t> nodes = ordered_nodes(graph.get());
  std::vector<Gpu::Piece> pieces;
  std::size_t first = 0;
  for (const Run& run : fewest_runs(nodes.size(), limit, time_of)) {
    pieces.push_back({static_cast<int>(run.length), run.time, describe(nodes[first])});
    first += run.length;
  }
  return pieces;
}

}  // namespace takt::cuda
