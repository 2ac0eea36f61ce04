// The saved-run format of docs/saved-runs.md: a JSON object, then one JSON array for each job and
// turn, a line each, so that neither writing nor reading builds a tree of a million records.
#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "spec/write_platform.hpp"
#include "takt/devices.hpp"
#include "takt/error.hpp"
#include "takt/files.hpp"
#include "takt/names.hpp"
#include "takt/recording.hpp"
#include "takt/spec.hpp"

namespace takt {

using Json = nlohmann::json;

// nlohmann-json finds these by argument-dependent lookup, so they stand in takt's namespace.
template <Time T>
void to_json(Json& json, const T& time) {
  json = time.ns;
}
template <Time T>
void from_json(const Json& json, T& time) {
  json.get_to(time.ns);
}

template <class Enum>
  requires requires(Enum value) { words(value); }
void to_json(Json& json, const Enum& value) {
  json = name_of(value);
}

template <class Enum>
  requires requires(Enum value) { words(value); }
void from_json(const Json& json, Enum& value) {
  const auto known = from_name<Enum>(json.get<std::string>());
  if (!known) throw InputError("it has the unknown word " + json.dump());
  value = *known;
}

namespace {

constexpr int format_version = 1;
constexpr std::string_view first_line_start = R"({"takt_run":)";
constexpr Bytes max_file_size = mebibytes(1024);

// Each record's fields, in the order of its array.
auto columns(auto& record, const Job* /*kind*/) {
  return std::tie(record.task, record.number, record.arrival, record.start, record.finish,
                  record.end, record.slot, record.preemptions, record.retries, record.deferral,
                  record.host_delay);
}
auto columns(auto& record, const Turn* /*kind*/) {
  return std::tie(record.case_index, record.job, record.arrival, record.ready, record.start,
                  record.end, record.outcome, record.slot, record.pauses, record.give_way);
}
auto columns(auto& record, const Span* /*kind*/) {
  return std::tie(record.least, record.most);
}

template <class Record>
concept Row = requires(Record record) { columns(record, &record); };

}  // namespace

template <Row Record>
void to_json(Json& json, const Record& record) {
  std::apply([&](const auto&... field) { json = Json::array({field...}); },
             columns(record, &record));
}

template <Row Record>
void from_json(const Json& json, Record& record) {
  std::size_t i = 0;
  std::apply([&](auto&... field) { (json.at(i++).get_to(field), ...); }, columns(record, &record));
}

}  // namespace takt

template <>
struct nlohmann::adl_serializer<std::optional<takt::Duration>> {
  static void to_json(json& out, const std::optional<takt::Duration>& time) {
    out = time ? json(*time) : json();
  }
  static void from_json(const json& in, std::optional<takt::Duration>& time) {
    time = in.is_null() ? std::nullopt : std::optional(in.get<takt::Duration>());
  }
};

namespace takt {

void to_json(Json& json, const Distribution& values) {
  json = values.bins();
}
void from_json(const Json& json, Distribution& values) {
  for (const auto& [value, times] : json.get<std::vector<Distribution::Bin>>()) {
    if (value < Duration{} || times < 1) throw InputError("it has a negative time or count");
    values.add(value, times);
  }
}

// NOLINTBEGIN(readability-identifier-naming): the macro names its own variables
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeteredEnergy, time, joules, most_celsius, sensor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, card, driver, least_sm_mhz, most_sm_mhz, memory_mhz,
                                   host_stall, energy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Breach, kind, case_index, at, seen, allowed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BreachRecord, worst, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outlier, job, suspects)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseRecord, runs, execution)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChainRecord, reaction, data_age)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskRecord, response, start, misses, dropped, failed,
                                   preemptions, retries, unfinished_for, slowest, around_slowest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, measured, synthetic, interrupted, duration, machine,
                                   version, tasks, cases, chains, breaches, all_jobs_kept, devices)
// NOLINTEND(readability-identifier-naming)

namespace {

class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  Json next() {
    if (rest_.empty()) throw InputError("it is cut short");
    const std::size_t length = std::min(rest_.find('\n'), rest_.size());
    const std::string_view line = rest_.substr(0, length);
    rest_.remove_prefix(std::min(length + 1, rest_.size()));
    ++number_;
    Json json = Json::parse(line, nullptr, false);
    if (!json.is_discarded()) return json;
    throw InputError(rest_.empty() ? "it is cut short"
                                   : fmt::format("line {} is not JSON", number_));
  }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
};

// Readers index with these, so a damaged file must not get past.
void check_indices(const Recording& run) {
  const std::size_t cases = lower(run.set).cases.size();
  bool fits = run.tasks.size() == run.set.tasks.size() && run.cases.size() == cases &&
              run.chains.size() == run.set.chains.size() &&
              (run.devices.empty() || run.devices.size() == device_count(run.set));
  const auto check_job = [&](const Job& job) {
    fits = fits && job.task < run.tasks.size() && job.end <= JobEnd::failed;
  };
  const auto check_turn = [&](const Turn& turn) {
    fits = fits && static_cast<std::size_t>(turn.case_index) < cases &&
           turn.outcome <= Outcome::dropped;
  };
  const auto check_breach = [&](const Breach& breach) {
    fits = fits && breach.case_index < static_cast<std::int64_t>(cases);
  };
  std::ranges::for_each(run.jobs, check_job);
  std::ranges::for_each(run.turns, check_turn);
  std::ranges::for_each(run.breaches, check_breach, &BreachRecord::worst);
  for (const TaskRecord& task : run.tasks) {
    std::ranges::for_each(task.around_slowest, check_turn);
    for (const Outlier& outlier : task.slowest) {
      check_job(outlier.job);
      std::ranges::for_each(outlier.suspects, check_breach);
    }
  }
  if (!fits) throw InputError("its records do not fit its task set");
}

std::string lasting_spec(const TaskSet& set) {
  std::string yaml = to_yaml(set);
  const std::string brief = spec::platform_entry(set.platform);
  return yaml.replace(yaml.find('\n' + brief) + 1, brief.size(),
                      spec::lasting_platform_entry(set.platform));
}

Recording parse_run(std::string_view text, const std::filesystem::path& file) {
  if (!text.starts_with(first_line_start)) throw InputError("it is some other kind of file");
  Lines lines(text);
  const Json head = lines.next();
  if (head.at("takt_run") != format_version) {
    throw InputError(
        fmt::format("it has format {}, and this takt reads format {}; use a newer takt",
                    head.at("takt_run").dump(), format_version));
  }
  // A run from before energy and devices were recorded lacks their keys.
  Json summary = lines.next();
  summary.emplace("devices", Json::array());
  summary.at("machine").emplace("energy", MeteredEnergy{});
  auto run = summary.get<Recording>();
  run.set = parse_specs(head.at("spec").get<std::string>(), file).at(0);
  for (auto n = head.at("jobs").get<std::size_t>(); n > 0; --n)
    run.jobs.push_back(lines.next().get<Job>());
  for (auto n = head.at("turns").get<std::size_t>(); n > 0; --n)
    run.turns.push_back(lines.next().get<Turn>());
  check_indices(run);
  return run;
}

}  // namespace

void save_run(const std::filesystem::path& file, const Recording& run) {
  std::string text = fmt::format(
      "{}{},\"jobs\":{},\"turns\":{},\"spec\":{}}}\n{}\n", first_line_start, format_version,
      run.jobs.size(), run.turns.size(), Json(lasting_spec(run.set)).dump(), Json(run).dump());
  for (const Job& job : run.jobs) text += Json(job).dump() + '\n';
  for (const Turn& turn : run.turns) text += Json(turn).dump() + '\n';
  write_file(file, text);
}

Recording load_run(const std::filesystem::path& file) {
  const std::string text = read_file(file, max_file_size);
  try {
    return parse_run(text, file);
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{}: cannot read this as a saved run: {}", file.string(), error.what()));
  }
}

bool is_saved_run(const std::filesystem::path& file) {
  // Looking into a pipe would use up its start.
  if (!std::filesystem::is_regular_file(file)) return false;
  std::string start(first_line_start.size(), ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == first_line_start;
}

}  // namespace takt
