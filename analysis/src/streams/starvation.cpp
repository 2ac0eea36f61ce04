#include "streams/starvation.hpp"

#include <numeric>

namespace takt::streams {
namespace {

// What the blocks of one stream, or of several, can do to younger ones on an SM.
struct Hogs {
  Duration time{};
  Duration density{};
};

// The share of an SM that can be starving one of its blocks.
double room_beside(const Process& process, const Kernel& kernel) {
  return kernel.opaque || kernel.timed
             ? 0
             : 1 - static_cast<double>(kernel.needs.warps) / process.warps_per_sm;
}

Duration life_beside(const Process& process, const Kernel& kernel, Hogs older) {
  if (kernel.opaque || kernel.timed) return kernel.dragged;
  const Duration life =
      kernel.dragged + std::min(older.time, times(older.density, room_beside(process, kernel)));
  if (kernel.most_idle == 1) return life;
  // It keeps the SM at work too, so it ends when the SM's contents are worked off.
  const Duration contents = std::max(older.density, kernel.hog_density);
  const Duration slack = std::max(kernel.dragged - kernel.hog, times(kernel.hog, kernel.most_idle));
  return std::min(life, std::max(kernel.dragged, contents + slack));
}

}  // namespace

// The older blocks on an SM are one kernel of each other stream, and fit in its other threads.
void add_starvation(Process& process) {
  std::vector<Hogs> hogs;
  Duration all{};
  for (const Stream& stream : process.streams) {
    hogs.push_back({std::ranges::max(stream.kernels, {}, &Kernel::hog).hog,
                    std::ranges::max(stream.kernels, {}, &Kernel::hog_density).hog_density});
    all += hogs.back().time;
  }
  std::vector<std::size_t> by_density(hogs.size());
  std::iota(by_density.begin(), by_density.end(), 0);
  std::ranges::stable_sort(by_density, std::greater{},
                           [&](std::size_t s) { return hogs[s].density; });
  process.densest = by_density.front();
  const auto all_but = [&](std::size_t a, std::size_t b) {
    const auto next = std::ranges::find_if(by_density, [&](auto s) { return s != a && s != b; });
    return Hogs{all - hogs[a].time - (a == b ? Duration{} : hogs[b].time),
                next == by_density.end() ? Duration{} : hogs[*next].density};
  };
  for (std::size_t s = 0; s < hogs.size(); ++s) {
    Stream& stream = process.streams[s];
    for (Kernel& kernel : stream.kernels) {
      kernel.life = life_beside(process, kernel, all_but(s, s));
      kernel.life_without_densest = life_beside(process, kernel, all_but(s, process.densest));
      stream.exposure += room_beside(process, kernel);
    }
    stream.exposure += static_cast<double>(stream.retries);
    stream.starvation =
        job_cost(stream, [](const Kernel& of) { return of.life - of.dragged; }).per_job;
  }
}

}  // namespace takt::streams
