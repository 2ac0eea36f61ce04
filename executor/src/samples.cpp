#include "samples.hpp"

#include "takt/executor.hpp"

namespace takt {

Duration figure_from(const std::string& key, const Distribution& samples,
                     const CalibrationOptions& options, Calibration& calibration) {
  if (samples.count() == 0)
    throw RunError("calibration got no sample of " + key + "; give it longer");
  const Duration figure = 100_ns * ceil_div(scaled_up(samples.most(), 1 + options.margin), 100_ns);
  calibration.measurements.push_back(
      {key, samples.count(), samples.quantile(0.5), samples.most(), figure});
  return figure;
}

void announce(const CalibrationOptions& options, std::string_view experiment) {
  if (options.announce) options.announce(experiment);
}

}  // namespace takt
