#include "import/amalthea/amalthea.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "import/amalthea/constraints.hpp"
#include "import/amalthea/work.hpp"
#include "import/draft.hpp"
#include "spec/limits.hpp"
#include "takt/error.hpp"

namespace takt::importing {
namespace {

// A task with only its timing; nullopt if the stimulus sets no least time between jobs.
// Tasks stay sporadic, so that their bounds hold whatever the offsets.
std::optional<Task> timing_of(Element stimulus) {
  Task task{.offset = time_of(stimulus.child("offset")).value_or(Duration{})};
  if (type_of(stimulus) == "PeriodicStimulus") {
    task.period = time_of(stimulus.child("recurrence")).value_or(Duration{});
    if (const Element jitter = stimulus.child("jitter")) {
      const Limits limits = limits_of(jitter);
      if (!limits.most) return std::nullopt;
      task.jitter = {*limits.most - std::min<std::int64_t>(limits.least, 0)};
    }
  } else if (type_of(stimulus) == "RelativePeriodicStimulus") {
    task.period = {limits_of(stimulus.child("nextOccurrence")).least};
  }
  return task.period > Duration{} ? std::optional{task} : std::nullopt;
}

class Conversion {
 public:
  Conversion(const Model& model, TaskSet& set)
      : model_(model), set_(set), mapping_(model, omissions_) {}

  void run(std::optional<Duration> period, Remarks& remarks) && {
    const std::vector<Element> processes = processes_of(model_);
    if (processes.empty())
      throw InputError("the model has no tasks. If it is split, give all its files");
    for (const Element process : processes) add_stimulated(process, period);
    // The list grows as it is walked, since a triggered task may trigger others.
    for (std::size_t source = 0; source < set_.tasks.size(); ++source) add_triggered(source);
    for (const Element process : processes) {
      if (used_.contains(process)) continue;
      omissions_.add(
          "LEFT OUT, so that the bounds ignore their load: tasks with no ticks or no bounded "
          "stimulus",
          name_of(process));
    }
    if (set_.tasks.empty()) {
      throw InputError("no task of the model has both ticks and a period. --period supplies one");
    }
    read_constraints(model_, origins_, set_, omissions_);
    summarise(remarks);
    omissions_.add_to(remarks);
  }

 private:
  // One task for each of its stimuli, other than those that another process fires.
  void add_stimulated(Element process, std::optional<Duration> period) {
    std::vector<Element> stimuli = model_.follow_all(process, "stimuli", "stimuliModel/stimuli");
    if (stimuli.empty()) stimuli.emplace_back();
    for (const Element stimulus : stimuli) {
      if (type_of(stimulus) == "InterProcessStimulus") continue;
      std::optional<Task> task = timing_of(stimulus);
      if (!task && period) task = Task{.period = *period};
      if (task) {
        add(std::move(*task), process, stimulus);
      } else if (!stimulus.empty()) {
        omissions_.add("LEFT OUT: stimuli with no least time between jobs (--period supplies one)",
                       fmt::format("{} ({})", name_of(stimulus), type_of(stimulus)));
      }
    }
  }

  void add_triggered(std::size_t source) {
    for (const Element process : std::exchange(triggered_[source], {})) {
      if (descends_from(source, process)) {
        throw InputError("tasks trigger each other in a cycle, through " +
                         Namer().unique(name_of(process)));
      }
      omissions_.add("Released when the task that triggers them ends, not at the trigger",
                     name_of(process));
      add({.period = set_.tasks[source].period, .released_by = source}, process, {});
    }
  }

  bool descends_from(std::optional<std::size_t> task, Element process) const {
    for (; task; task = set_.tasks[*task].released_by) {
      if (origins_[*task].process == process) return true;
    }
    return false;
  }

  void add(Task task, Element process, Element stimulus) {
    Work work = work_of(process, model_, mapping_, omissions_);
    if (work.stages.empty() && work.triggered.empty()) return;
    if (work.stages.empty()) work.stages.push_back(mapping_.unit_of(process).stage);
    if (set_.tasks.size() == spec::limits::tasks)
      throw InputError("the model makes too many tasks");
    task.name = namer_.unique(name_of(process));
    task.stages = std::move(work.stages);
    task.busy_wait = work.busy_wait;
    task.priority = priority_of(process);
    const std::string_view preemption = text_of(process, "preemption");
    if (preemption == "cooperative" || preemption == "non_preemptive") {
      omissions_.add(
          "Not modelled: the blocking by these tasks, which takt treats as preemptive on their "
          "cores",
          task.name);
    }
    used_.insert(work.parts.begin(), work.parts.end());
    set_.tasks.push_back(std::move(task));
    origins_.push_back({process, stimulus, std::move(work.parts)});
    triggered_.push_back(std::move(work.triggered));
  }

  int priority_of(Element process) {
    constexpr int above_every_task = 300'000;
    const std::optional<int> priority = mapping_.priority_of(process);
    if (!priority) omissions_.add("No priority in the model, so it is 0", name_of(process));
    return priority.value_or(0) +
           (std::string_view(process.name()) == "isrs" ? above_every_task : 0);
  }

  void summarise(Remarks& remarks) const {
    double load = 0;
    for (const Task& task : set_.tasks) {
      for (const Stage& stage : task.stages) {
        if (stage.kind == StageKind::kernel) load += ratio(stage.wcet, task.period);
      }
    }
    if (load > 0) {
      remarks.notes.push_back(fmt::format(
          "The model's GPU utilisation is {:.2f}. Its kernels are marked 'load: timed', since "
          "ticks leave out interference through memory.",
          load));
    }
    const int first = set_.tasks.front().priority;
    if (set_.tasks.size() > 1 &&
        std::ranges::count(set_.tasks, first, &Task::priority) == std::ssize(set_.tasks)) {
      remarks.notes.emplace_back(
          "All tasks have one priority, so each is analysed as the last in line.");
    }
  }

  const Model& model_;
  TaskSet& set_;
  Omissions omissions_;
  Mapping mapping_;
  Namer namer_;
  std::set<Element> used_;
  std::vector<Origin> origins_;  // these two are by task
  std::vector<std::vector<Element>> triggered_;
};

}  // namespace

void read_amalthea(const std::vector<ModelFile>& files, std::optional<Duration> period,
                   TaskSet& set, Remarks& remarks) {
  set.policy = Policy::non_preemptive;
  const Model model(files);
  Conversion(model, set).run(period, remarks);
}

}  // namespace takt::importing
