#include "takt/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "import/amalthea/amalthea.hpp"
#include "import/input.hpp"
#include "import/period.hpp"
#include "import/trace/drafts.hpp"
#include "takt/display.hpp"
#include "takt/spec.hpp"

namespace takt {
namespace importing {
namespace {

namespace fs = std::filesystem;

struct Engine {
  fs::path file;
  EngineTimes times;
  std::size_t place;  // among the drafts, which keep the order of the files
};

struct Gathered {
  std::vector<Draft> drafts;
  std::vector<Engine> engines;
  std::vector<ModelFile> models;
  std::vector<Card> cards;
  std::set<std::string> frames_found;
};

// Files on one engine share a stem, or are a layer profile and timings that fit it.
void add_engine(const fs::path& file, EngineTimes times, Gathered& all, Remarks& remarks) {
  auto same = std::ranges::find_if(all.engines, [&](const Engine& engine) {
    return engine.file.parent_path() == file.parent_path() && stem_of(engine.file) == stem_of(file);
  });
  if (same == all.engines.end() && !all.engines.empty() &&
      (times.is_profile_of(all.engines.back().times) ||
       all.engines.back().times.is_profile_of(times))) {
    --same;
    remarks.notes.push_back(fmt::format("{} and {} are taken to be of one engine.",
                                        in_quotes(same->file.filename().string()),
                                        in_quotes(file.filename().string())));
  }
  if (same != all.engines.end()) return same->times.merge(times);
  all.engines.push_back({file, std::move(times), all.drafts.size()});
  all.drafts.emplace_back();
}

// The engine explorer writes NAME.profile.json and NAME.timing.json together.
void add_timing_beside(Engine& engine, Remarks& remarks) {
  if (engine.times.has_extremes() || engine.file.stem().extension() != ".profile") return;
  const fs::path timing =
      engine.file.parent_path() / engine.file.stem().replace_extension(".timing.json");
  if (!fs::is_regular_file(timing)) return;
  const Contents contents = about(timing, [&] { return read_input(timing); });
  if (const auto* times = std::get_if<EngineTimes>(&contents)) {
    engine.times.merge(*times);
    remarks.notes.push_back(
        fmt::format("A layer profile has only averages, so the worst case comes from {} beside it.",
                    in_quotes(timing.filename().string())));
  }
}

void add_file(const fs::path& file, const ImportOptions& options, Gathered& all, Remarks& remarks) {
  Contents contents = read_input(file);
  if (auto* trace = std::get_if<Trace>(&contents)) {
    for (Draft& draft : drafts_of(*trace, stem_of(file), options, all.frames_found, remarks)) {
      all.drafts.push_back(std::move(draft));
    }
    all.cards.push_back(trace->card);
  } else if (auto* times = std::get_if<EngineTimes>(&contents)) {
    add_engine(file, std::move(*times), all, remarks);
  } else {
    all.models.push_back({file, std::move(std::get<XmlText>(contents).text)});
  }
}

// Several traces often give the same warning, so each then names its file.
void add_remarks(const Remarks& of_file, const std::string& prefix, Remarks& all) {
  for (const std::string& note : of_file.notes) all.notes.push_back(prefix + note);
  for (const std::string& hazard : of_file.hazards) all.hazards.push_back(prefix + hazard);
}

Gathered gather(const std::vector<fs::path>& files, const ImportOptions& options,
                Remarks& remarks) {
  Gathered all;
  for (const fs::path& file : files) {
    Remarks own;
    about(file, [&] { add_file(file, options, all, own); });
    add_remarks(own, files.size() > 1 ? printable(file.filename().string()) + ": " : "", remarks);
  }
  for (Engine& engine : all.engines) {
    add_timing_beside(engine, remarks);
    all.drafts[engine.place] = about(engine.file, [&] {
      return draft_of(engine.times, stem_of(engine.file), options, remarks);
    });
    all.cards.push_back(engine.times.card);
  }
  for (const std::string& frame : options.frames) {
    if (all.frames_found.contains(frame)) continue;
    throw InputError(fmt::format("--frame: no trace has GPU work in a range {}", in_quotes(frame)));
  }
  return all;
}

Platform choose_platform(std::vector<Card> cards, const ImportOptions& options, Remarks& remarks) {
  std::erase_if(cards, [](const Card& card) { return card.name.empty(); });
  Platform platform = options.platform.value_or(platform_for(cards.empty() ? Card{} : cards[0]));
  const std::string expected = options.platform || cards.empty() ? platform.card : cards[0].name;
  const auto other =
      std::ranges::find_if(cards, [&](const Card& card) { return card.name != expected; });
  if (other != cards.end() && !expected.empty()) {
    remarks.notes.push_back(fmt::format("Times from {} say little about {}, the platform's card.",
                                        in_quotes(other->name), in_quotes(expected)));
  }
  return platform;
}

void set_period(Draft& draft, std::optional<Duration> given, Remarks& remarks) {
  Task& task = draft.task;
  const std::optional<Duration> fitted = fitted_period(draft.releases);
  if (!given && !fitted) {
    throw InputError(fmt::format("{} has no period, because {}. Give one with --period",
                                 in_quotes(task.name), draft.why_no_period));
  }
  task.period = task.deadline = given ? *given : *fitted;
  if (!fitted) return;
  if (std::abs(ratio(*fitted, task.period) - 1) > 0.02) {
    remarks.notes.push_back(fmt::format(
        "{} ran every {} when it was traced, so its jitter at {} is unknown and left at 0.",
        in_quotes(task.name), display(*fitted), display(task.period)));
    return;
  }
  task.jitter = needed_jitter(draft.releases, task.period);
  if (given) return;
  remarks.notes.push_back(fmt::format(
      "The period of {}, {}, is how often it ran. If it ran as fast as it could, give the real one "
      "with --period.",
      in_quotes(task.name), display(task.period)));
}

void check_count(const char* option, std::size_t given, std::size_t tasks) {
  if (given == 0 || given == tasks) return;
  throw InputError(
      fmt::format("{} is given {}, but the files hold {}: give it once for each, in order", option,
                  counted(given, "time"), counted(tasks, "task")));
}

void add_drafts(std::vector<Draft> drafts, const ImportOptions& options, Imported& result) {
  check_count("--name", options.names.size(), drafts.size());
  if (options.periods.size() > 1) check_count("--period", options.periods.size(), drafts.size());
  std::map<std::string, int> uses;
  for (const Draft& draft : drafts) ++uses[draft.task.name];
  Namer namer;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    Task& task = drafts[i].task;
    if (uses[task.name] > 1 && task.name != drafts[i].origin) {
      task.name = drafts[i].origin + "-" + task.name;
    }
    task.name = namer.unique(options.names.empty() ? task.name : options.names[i]);
    std::optional<Duration> period;
    if (!options.periods.empty()) period = options.periods[options.periods.size() > 1 ? i : 0];
    set_period(drafts[i], period, result.remarks);
    const Platform& platform = result.set.platform;
    const Duration gap = std::max(platform.kernel_gap, platform.stream_gap);
    task.stages = grouped(task.stages, options.group, gap);
    result.set.tasks.push_back(std::move(task));
  }
  if (drafts.size() > 1 && !std::ranges::all_of(drafts, &Draft::has_priority)) {
    result.remarks.notes.emplace_back(
        "A task whose file has no stream priorities gets priority 0. Put in the real ones.");
  }
  if (!options.margin) {
    result.remarks.notes.emplace_back(
        "Each wcet is the longest time that was seen, which is no proof. --margin 20% adds to it.");
  }
}

void add_model(const Gathered& all, const ImportOptions& options, Imported& result) {
  if (!all.drafts.empty()) throw InputError("import Amalthea models and traces separately");
  if (options.periods.size() > 1 || options.names.size() > 1) {
    throw InputError("an Amalthea model takes one --period and one --name at most");
  }
  std::optional<Duration> period;
  if (!options.periods.empty()) period = options.periods.front();
  read_amalthea(all.models, period, result.set, result.remarks);
}

void finish_tasks(std::vector<Task>& tasks, double margin) {
  const int lowest = std::ranges::min_element(tasks, {}, &Task::priority)->priority;
  for (Task& task : tasks) {
    task.priority -= std::min(lowest, 0);
    Namer namer;
    for (Stage& stage : task.stages) {
      stage.name = namer.unique(stage.name);
      if (stage.wcet == Duration{} && stage.size > Bytes{}) continue;  // the platform times it
      stage.wcet = std::max(1_ns, stage.wcet + scaled_up(stage.wcet, margin));
      stage.bcet = std::clamp(stage.bcet, 0_ns, stage.wcet);
    }
  }
}

// The reader knows what a spec may hold. Its message starts with a place that nobody can look at.
void check_limits(const TaskSet& set) {
  try {
    parse_specs(to_yaml(set), "");
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    throw InputError(
        fmt::format("a spec cannot hold what was imported:{}", message.substr(message.find(' '))));
  }
}

Imported imported_from(const std::vector<fs::path>& files, const ImportOptions& options) {
  Imported result;
  Gathered all = gather(files, options, result.remarks);
  result.set.name =
      Namer().unique(options.names.size() == 1 ? options.names[0] : stem_of(files[0]));
  result.set.platform = choose_platform(all.cards, options, result.remarks);
  if (all.models.empty()) {
    result.set.policy = Policy::streams;  // what a traced application runs on
    add_drafts(std::move(all.drafts), options, result);
  } else {
    add_model(all, options, result);
  }
  finish_tasks(result.set.tasks, options.margin.value_or(0));
  check_limits(result.set);
  return result;
}

}  // namespace
}  // namespace importing

Imported import_files(const std::vector<std::filesystem::path>& files,
                      const ImportOptions& options) {
  if (files.empty()) throw InputError("there is no file to import");
  try {
    return importing::imported_from(files, options);
  } catch (const std::overflow_error& error) {
    throw InputError(fmt::format("a spec cannot hold what was imported: {}", error.what()));
  }
}

}  // namespace takt
