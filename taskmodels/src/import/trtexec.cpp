#include "import/trtexec.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "import/numbers.hpp"
#include "takt/error.hpp"
#include "takt/text.hpp"

namespace takt::importing {
namespace {

Duration milliseconds(std::string_view text) {
  return {scaled_number(text, 1e6L).value_or(0)};
}

void widen(Stage& phase, Duration least, Duration most) {
  if (most <= Duration{}) return;
  phase.bcet = phase.wcet == Duration{} ? least : std::min(phase.bcet, least);
  phase.wcet = std::max(phase.wcet, most);
}

Duration total(const std::vector<Stage>& layers) {
  Duration sum;
  for (const Stage& layer : layers) sum += layer.wcet;
  return sum;
}

}  // namespace

// Profiling each layer adds to the total.
bool EngineTimes::is_profile_of(const EngineTimes& other) const {
  const Stage& inference = other.phases[1];
  return !has_extremes() && other.has_extremes() && other.layers.empty() &&
         total(layers) * 5 >= inference.bcet * 4 && total(layers) <= inference.wcet * 2;
}

void EngineTimes::merge(const EngineTimes& other) {
  for (std::size_t i = 0; i < phases.size(); ++i) {
    widen(phases[i], other.phases[i].bcet, other.phases[i].wcet);
  }
  if (starts.empty()) starts = other.starts;
  if (layers.empty()) layers = other.layers;
  if (card.name.empty()) card = other.card;
}

bool TrtexecReader::take(const Record& record) {
  if (!record.own("computeMs").empty()) {
    take_inference(record);
  } else if (const auto average = record.own("averageMs"); !average.empty()) {
    layers_.push_back({.name = std::string(record.own("name")), .wcet = milliseconds(average)});
  } else if (record.section.empty() && record.fields.size() == 1 && !record.own("count").empty()) {
    end_profile();
  } else if (!record.own("GPU Compute Time").empty()) {
    take_summary(record);
  } else if (const auto name = record.own("Selected Device"); !name.empty()) {
    times_.card = {.name = std::string(name),
                   .sms = static_cast<int>(scaled_number(record.own("SMs")).value_or(0))};
  } else {
    return false;
  }
  return true;
}

// TensorRT 7 says "in" and "out" for the copies.
void TrtexecReader::take_inference(const Record& record) {
  const auto either = [&](const char* key, const char* older) {
    return std::max(milliseconds(record.own(key)), milliseconds(record.own(older)));
  };
  const std::array times{either("h2dMs", "inMs"), milliseconds(record.own("computeMs")),
                         either("d2hMs", "outMs")};
  for (std::size_t i = 0; i < times.size(); ++i) widen(times_.phases[i], times[i], times[i]);
  const Instant start = Instant{} + milliseconds(record.own("startComputeMs"));
  // A file of several runs starts its clock again for each.
  if (times_.starts.empty() || start > times_.starts.back()) times_.starts.push_back(start);
}

// Each figure is a list: least, most, mean, median and percentiles.
void TrtexecReader::take_summary(const Record& record) {
  constexpr std::array keys{"H2D Latency", "GPU Compute Time", "D2H Latency"};
  for (const Record::Field& field : record.fields) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (field.key != keys[i]) continue;
      widen(times_.phases[i], milliseconds(field.text), milliseconds(field.text));
    }
  }
}

// Of several profiles in one file, the slowest counts.
void TrtexecReader::end_profile() {
  if (total(layers_) > total(times_.layers)) times_.layers = layers_;
  layers_.clear();
}

EngineTimes TrtexecReader::finish() && {
  end_profile();
  return std::move(times_);
}

Draft draft_of(const EngineTimes& times, const std::string& name, const ImportOptions& options,
               Remarks& remarks) {
  Draft draft{.task = {.name = name},
              .origin = name,
              .releases = times.starts,
              .why_no_period = "the file has no times at which inferences started"};
  const auto keep_timed = [&](const auto& stages) {
    for (const Stage& stage : stages) {
      if (stage.wcet > Duration{}) draft.task.stages.push_back(stage);
    }
  };
  if (times.has_extremes()) {
    keep_timed(times.phases);
    remarks.notes.push_back(fmt::format(
        "{} is one stage, from the slowest inference: no file has a layer's worst time. max_piece "
        "lets the executor cut it.",
        in_quotes(name)));
    return draft;
  }
  keep_timed(times.layers);
  if (draft.task.stages.empty()) throw InputError("the file shows no GPU work");
  if (options.margin.value_or(0) == 0) {
    throw InputError(
        "a layer profile has only averages, and an average is not a worst case. Add the file from "
        "trtexec --exportTimes, or say with --margin how far above its average a layer may run");
  }
  remarks.notes.push_back(fmt::format(
      "The wcets of {} are estimates: each is an average with the margin added, not a worst case.",
      in_quotes(name)));
  return draft;
}

}  // namespace takt::importing
