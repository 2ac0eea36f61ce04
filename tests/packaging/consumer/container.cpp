// Makes the executor, and lets each shared object on its command line bind a stage to it.
#include <dlfcn.h>

#include <iostream>
#include <takt/executor.hpp>

using namespace takt::literals;

int main(int argc, char** argv) try {
  const char* spec = R"(
platform: h100
policy: non-preemptive
tasks:
  - {name: control, period: 10ms, stages: [{kernel: work, wcet: 1ms}]}
  - {name: camera, period: 50ms, stages: [{kernel: work, wcet: 5ms}]}
)";
  takt::Executor executor(takt::parse_specs(spec, "spec.yaml").at(0),
                          {.device = takt::Device::virtual_stepped});
  int runs = 0;
  for (int i = 1; i < argc; ++i) {
    void* component = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (component == nullptr) throw std::runtime_error(dlerror());
    const auto bind_stages = reinterpret_cast<bool (*)(int*)>(dlsym(component, "bind_stages"));
    if (!bind_stages(&runs)) throw std::runtime_error("a component found no executor");
  }
  executor.start();
  executor.run_for(1_s);
  executor.stop();
  std::cout << runs << " runs\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
