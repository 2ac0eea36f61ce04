#include "fuzz/harness.hpp"
#include "takt/files.hpp"
#include "takt/recording.hpp"

void takt::fuzz::try_input(std::string_view bytes) {
  const std::filesystem::path file = file_with(without_paths(bytes));
  const auto run = accepted([&] { return load_run(file); });
  if (!run) return;
  const auto saved = [&](const Recording& recording) {
    save_run(file, recording);
    return read_file(file, mebibytes(64));
  };
  const std::string once = saved(*run);
  require(saved(load_run(file)) == once, "the run reads back equal");
}
