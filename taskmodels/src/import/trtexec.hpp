// What trtexec writes with --exportTimes and --exportProfile, and the summary that TensorRT's
// engine explorer keeps beside them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "import/draft.hpp"
#include "import/json_records.hpp"

namespace takt::importing {

struct EngineTimes {
  // The upload, the inference and the download: true extremes, or a wcet of zero.
  std::array<Stage, 3> phases{Stage{.name = "input", .kind = StageKind::upload},
                              Stage{.name = "inference"},
                              Stage{.name = "output", .kind = StageKind::download}};
  std::vector<Instant> starts{};
  std::vector<Stage> layers{};  // each wcet is only an average
  Card card{};

  bool has_extremes() const { return phases[1].wcet > Duration{}; }
  // Whether this has only layers and the other only timings, of about the same total.
  bool is_profile_of(const EngineTimes& other) const;
  void merge(const EngineTimes& other);  // from another file on the same engine
};

class TrtexecReader {
 public:
  bool take(const Record& record);  // false if the record is not trtexec's
  EngineTimes finish() &&;

 private:
  void take_inference(const Record& record);
  void take_summary(const Record& record);
  void end_profile();

  EngineTimes times_;
  std::vector<Stage> layers_;
};

Draft draft_of(const EngineTimes& times, const std::string& name, const ImportOptions& options,
               Remarks& remarks);

}  // namespace takt::importing
