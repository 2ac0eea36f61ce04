#include "takt/spec.hpp"

#include "takt/error.hpp"

namespace takt {

std::vector<TaskSet> load_specs(const std::filesystem::path&, const ReadOptions&) {
  throw InputError("specs cannot be read");
}
Platform load_platform(const std::string&) {
  throw InputError("platforms cannot be read");
}

}  // namespace takt
