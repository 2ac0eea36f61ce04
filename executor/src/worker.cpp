#include "worker.hpp"

#include <pthread.h>
#include <sched.h>

namespace takt {

void Failure::report(const std::string& message) {
  std::call_once(first_, [&] {
    message_ = message;
    happened_.store(true, std::memory_order_release);
  });
}

Worker::~Worker() {
  quit_ = true;
  if (thread_.joinable()) thread_.join();
}

void Worker::start(const char* name, Failure& failure, std::function<void()> body) {
  done_ = false;
  thread_ = std::thread([this, name, &failure, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    try {
      body();
    } catch (const std::exception& error) {
      failure.report(error.what());
    } catch (...) {
      failure.report(std::string("an unknown exception was thrown on the thread ") + name);
    }
    done_ = true;
  });
}

bool Worker::stop(WallTime deadline) noexcept {
  quit_ = true;
  return !thread_.joinable() || wait_until(deadline, [this] { return done_.load(); });
}

bool wait_until(WallTime deadline, const std::function<bool()>& condition,
                std::chrono::microseconds interval) {
  while (!condition()) {
    if (wall_now() >= deadline) return false;
    std::this_thread::sleep_for(interval);
  }
  return true;
}

bool pin_this_thread(int core) noexcept {
  if (core < 0 || core >= CPU_SETSIZE) return false;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  return pthread_setaffinity_np(pthread_self(), sizeof only, &only) == 0;
}

}  // namespace takt
