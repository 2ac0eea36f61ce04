// What starts a model's processes, where they run, and how urgently.
#pragma once

#include "import/amalthea/model.hpp"

namespace takt::importing {

// A core, the GPU or another accelerator.
struct Unit {
  Element element{};
  Element definition{};
  Stage stage{};  // an empty stage that runs on it
  std::int64_t hertz = 0;
};

class Mapping {
 public:
  Mapping(const Model& model, Omissions& omissions);

  // A process that may run on several units is pinned to the one that has the fewest so far.
  const Unit& unit_of(Element process);
  std::optional<int> priority_of(Element process) const;
  const std::vector<Element>& started_by(Element stimulus) { return started_[stimulus]; }

 private:
  void read_units();
  void read_schedulers();
  std::vector<Element> candidates_of(Element process) const;

  const Model& model_;
  Omissions& omissions_;
  std::map<Element, Unit> units_;
  std::vector<Element> cores_;
  std::map<Element, Element> allocations_;  // by process
  std::map<Element, Element> placed_;       // each process's unit
  std::map<Element, int> load_;
  std::map<Element, std::vector<Element>> started_;  // by stimulus
};

}  // namespace takt::importing
