#include "import/amalthea/work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "import/numbers.hpp"
#include "takt/error.hpp"
#include "takt/text.hpp"
#include "takt/units.hpp"

namespace takt::importing {
namespace {

constexpr int deepest = 200;
constexpr std::size_t most_items = 5'000'000;

// The tags under which the schemas since 0.9 have kept what a process or runnable does.
bool holds_items(Element element) {
  const std::string_view tag = element.name();
  return tag == "activityGraph" || tag == "callGraph" || tag == "items" || tag == "graphEntries" ||
         tag == "calls" || tag == "runnableItems" || tag == "call";
}

bool same_place(const Stage& a, const Stage& b) {
  return a.kind == b.kind && a.core == b.core && a.engine == b.engine;
}

class Walk {
 public:
  Walk(const Model& model, Mapping& mapping, Omissions& omissions)
      : model_(model), mapping_(mapping), omissions_(omissions) {}

  Work run(Element process) && {
    enter_process(process);
    join_cpu_stages();
    work_.busy_wait = work_.busy_wait && work_.stages.size() > 1 &&
                      std::ranges::count(work_.stages, StageKind::cpu, &Stage::kind) > 0;
    return std::move(work_);
  }

 private:
  struct Context {
    const Unit* unit = nullptr;
    Element owner{};                 // the innermost runnable or process
    std::vector<Element> started{};  // by this process, and not yet waited for
    bool computed = false;           // whether this process has had any ticks
  };

  void enter_process(Element process) {
    Context context{.unit = &mapping_.unit_of(process), .owner = process};
    work_.parts.insert(process);
    walk(process, context);
    work_.triggered.insert(work_.triggered.end(), context.started.begin(), context.started.end());
  }

  void walk(Element parent, Context& context) {
    if (++depth_ > deepest) {
      throw InputError(in_quotes(name_of(context.owner)) +
                       " calls or triggers itself, or is nested too deep");
    }
    for (const Element item : parent) {
      if (++items_ > most_items) throw InputError("a task expands to more than 5 million items");
      if (holds_items(item)) visit(item, context);
    }
    --depth_;
  }

  void visit(Element item, Context& context) {
    const std::string_view type = type_of(item);
    if (type.empty() || type == "Group" || type == "CallSequence") {
      if (text_of(item, "interruptible") == "false") omit("uninterruptible groups", context);
      walk(item, context);
    } else if (type == "Ticks") {
      add_ticks(ticks_of(item, context), context);
    } else if (type == "ExecutionNeed") {
      add_needs(item, context);
    } else if (type.ends_with("RunnableCall")) {
      call(model_.follow(item, "runnable", "swModel/runnables"), context);
    } else if (type.ends_with("Switch")) {
      add_switch(item, context);
    } else if (type == "InterProcessTrigger") {
      trigger(item, context);
    } else if (type == "WaitEvent") {
      wait(item, context);
    } else if (type == "LabelAccess") {
      if (!is_copy(context)) omit("the time of memory accesses beyond the ticks", context);
    } else if (type == "WhileLoop") {
      throw InputError(in_quotes(name_of(context.owner)) + " has a loop without a bound");
    } else if (type != "SetEvent" && type != "ClearEvent" && !type.ends_with("ModeLabelAccess")) {
      omit(std::string(type), context);
    }
  }

  void omit(const std::string& what, const Context& context) {
    omissions_.add(fmt::format("Not modelled: {}, in", what), name_of(context.owner));
  }

  // A runnable on the GPU that only moves labels.
  static bool is_copy(const Context& context) {
    const auto computes = [](Element item) {
      const std::string_view type = type_of(item);
      return type == "Ticks" || type == "ExecutionNeed" || type.ends_with("RunnableCall");
    };
    return context.unit->stage.kind == StageKind::kernel &&
           std::string_view(context.owner.name()) == "runnables" &&
           !context.owner.find_node(computes);
  }

  void call(Element runnable, Context& context) {
    const Element caller = std::exchange(context.owner, runnable);
    work_.parts.insert(runnable);
    if (is_copy(context)) add_copy(context);
    walk(runnable, context);
    context.owner = caller;
  }

  void add_copy(const Context& context) {
    std::map<std::string_view, std::int64_t> moved;  // by kind of access
    for (const pugi::xpath_node& found : context.owner.select_nodes(".//*[@access]")) {
      if (type_of(found.node()) != "LabelAccess") continue;
      const Element label = model_.follow(found.node(), "data", "swModel/labels");
      std::int64_t& bytes = moved[text_of(found.node(), "access")];
      bytes = checked::add(bytes, bytes_of(label.child("size")).count);
    }
    const Bytes size{std::max(moved["read"], moved["write"])};
    if (size <= Bytes{}) return;
    work_.stages.push_back({.name = name_of(context.owner),
                            .kind = context.computed ? StageKind::download : StageKind::upload,
                            .size = size});
  }

  static Limits bounded(Element deviation, const Context& context) {
    const Limits limits = limits_of(deviation);
    if (!limits.most) {
      throw InputError(fmt::format(
          "the ticks of {} have no upper bound on {}, and an average is not a worst case",
          in_quotes(name_of(context.owner)), in_quotes(name_of(context.unit->element))));
    }
    return limits;
  }

  static Limits ticks_of(Element ticks, const Context& context) {
    for (const Element entry : ticks.children("extended")) {
      for (const Reference& key : references_of(entry, "key")) {
        if (key.name == name_of(context.unit->definition))
          return bounded(entry.child("value"), context);
      }
    }
    return ticks.first_child().empty() ? Limits{0, 0} : bounded(ticks.child("default"), context);
  }

  // A need is met at the rate of the unit's feature in that category, as instructions at its IPC.
  void add_needs(Element item, Context& context) {
    for (const pugi::xpath_node& found : item.select_nodes("needs|default")) {
      const auto keys = references_of(found.node(), "key");
      const std::string category = keys.empty() ? "" : keys.front().name;
      const std::int64_t per_million = rate_of(category, *context.unit);
      const Limits need = bounded(found.node().child("value"), context);
      const auto ticks = [&](std::int64_t count) {
        return checked::multiply(count, 1'000'000) / per_million;
      };
      add_ticks({ticks(need.least), ticks(*need.most) + 1}, context);
    }
  }

  std::int64_t rate_of(const std::string& category, const Unit& unit) const {
    const auto offered = references_of(unit.definition, "features");
    for (const Element group : model_.all("hwModel/featureCategories")) {
      for (const Element feature : group.children("features")) {
        if (name_of(group) != category) break;
        const auto rate = scaled_number(text_of(feature, "value"), 1e6L).value_or(0);
        const bool own =
            std::ranges::count(offered, category + "/" + name_of(feature), &Reference::name) > 0;
        if (own && rate > 0) return rate;
      }
    }
    throw InputError(fmt::format("{} has no feature for the execution need {}",
                                 in_quotes(name_of(unit.element)), in_quotes(category)));
  }

  void add_ticks(Limits ticks, Context& context) {
    const Unit& unit = *context.unit;
    if (*ticks.most <= 0) return;
    if (unit.hertz <= 0)
      throw InputError(in_quotes(name_of(unit.element)) + " has no clock frequency");
    const __int128_t second = (1_s).ns;
    const __int128_t longest = (*ticks.most * second + unit.hertz - 1) / unit.hertz;
    if (longest > longest_time.ns)
      throw InputError(in_quotes(name_of(context.owner)) + " runs for too long");
    Stage stage = unit.stage;
    stage.name = name_of(context.owner);
    stage.wcet = {static_cast<std::int64_t>(longest)};
    stage.bcet = {static_cast<std::int64_t>(std::clamp<std::int64_t>(ticks.least, 0, *ticks.most) *
                                            second / unit.hertz)};
    work_.stages.push_back(std::move(stage));
    context.computed = true;
  }

  // The longest branch on this unit, and whatever any branch does elsewhere.
  void add_switch(Element item, Context& context) {
    const std::size_t first = work_.stages.size();
    std::vector<Stage> elsewhere;
    Stage longest = context.unit->stage;
    longest.name = name_of(context.owner);
    for (const Element branch : item) {
      walk(branch, context);
      Duration own;
      for (Stage& stage : std::span{work_.stages}.subspan(first)) {
        stage.bcet = {};
        if (same_place(stage, longest)) {
          own += stage.wcet;
        } else {
          elsewhere.push_back(stage);
        }
      }
      longest.wcet = std::max(longest.wcet, own);
      work_.stages.resize(first);
    }
    if (longest.wcet > Duration{}) work_.stages.push_back(longest);
    work_.stages.insert(work_.stages.end(), elsewhere.begin(), elsewhere.end());
    omissions_.add("Switches are taken at their longest branch, in", name_of(context.owner));
  }

  void trigger(Element item, Context& context) {
    const Element stimulus = model_.follow(item, "stimulus", "stimuliModel/stimuli");
    if (!item.child("counter").empty() || !stimulus.child("counter").empty()) {
      omissions_.add("Counters are ignored, so every job fires these stimuli", name_of(stimulus));
    }
    for (const Element process : mapping_.started_by(stimulus)) context.started.push_back(process);
  }

  void wait(Element item, Context& context) {
    if (context.started.empty()) return omit("waiting for an event of another task", context);
    if (text_of(item, "waitingBehaviour") == "active") work_.busy_wait = true;
    for (const Element process : std::exchange(context.started, {})) {
      omissions_.add("Made stages of the task that triggers and awaits them, at its priority",
                     name_of(process));
      enter_process(process);
    }
  }

  // Each CPU stage costs a wake-up, which a call from one runnable to the next does not.
  void join_cpu_stages() {
    std::vector<Stage> joined;
    for (Stage& stage : work_.stages) {
      if (joined.empty() || stage.kind != StageKind::cpu || !same_place(joined.back(), stage)) {
        joined.push_back(std::move(stage));
      } else {
        joined.back().wcet += stage.wcet;
        joined.back().bcet += stage.bcet;
      }
    }
    work_.stages = std::move(joined);
  }

  const Model& model_;
  Mapping& mapping_;
  Omissions& omissions_;
  Work work_;
  int depth_ = 0;
  std::size_t items_ = 0;
};

}  // namespace

Work work_of(Element process, const Model& model, Mapping& mapping, Omissions& omissions) {
  return Walk(model, mapping, omissions).run(process);
}

}  // namespace takt::importing
