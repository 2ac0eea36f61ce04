// Task sets and platform files.
#include "takt/spec.hpp"

#include "fuzz/harness.hpp"

void takt::fuzz::try_input(std::string_view bytes) {
  const std::string text = without_paths(bytes);
  const std::filesystem::path file = file_with(text);
  if (const auto sets = accepted([&] { return load_specs(file); })) {
    for (const TaskSet& set : *sets) require_round_trip(set);
  } else if (const auto platform = accepted([&] { return load_platform(file); })) {
    require(load_platform(file_with(to_yaml(*platform))) == *platform,
            "the platform reads back equal");
  }
}
