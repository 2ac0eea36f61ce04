#include "executor/emulated_block.hpp"

#include <semaphore.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "takt/dice.hpp"

namespace takt::testing {
namespace {

constexpr int lanes = 32;

struct Abandoned {};

// A barrier of the block, or a ballot of one warp.
struct Meeting {
  std::vector<int> waiting;
  unsigned votes = 0;
};

class Block {
 public:
  Block(Dimensions size, std::uint64_t seed)
      : size_(size),
        threads_(static_cast<int>(size.x * size.y * size.z)),
        dice_(seed),
        turns_(threads_),
        answers_(threads_),
        ballots_((threads_ + lanes - 1) / lanes) {
    for (int thread = 0; thread < threads_; ++thread) {
      sem_init(&turns_[thread], 0, 0);
      ready_.push_back(thread);
    }
  }

  BlockRun run(const std::function<void(int)>& kernel) {
    std::vector<std::jthread> threads;
    threads.reserve(threads_);
    for (int thread = 0; thread < threads_; ++thread) {
      threads.emplace_back([&, thread] { run_thread(thread, kernel); });
    }
    pass_turn();
    threads.clear();
    for (sem_t& turn : turns_) sem_destroy(&turn);
    return run_;
  }

  Dimensions size() const { return size_; }
  unsigned running() const { return running_; }

  unsigned ballot(unsigned mask, bool vote) {
    const int members = std::min(lanes, threads_ - running_ / lanes * lanes);
    if (mask != (std::uint64_t{1} << members) - 1) run_.undefined = true;
    return meet(ballots_[running_ / lanes], members, vote ? 1U << running_ % lanes : 0);
  }

  int barrier(bool vote) {
    if (running_ == 0) ++run_.barriers;
    return static_cast<int>(meet(barrier_, threads_, vote ? 1 : 0));
  }

  [[noreturn]] void trap() {
    run_.trapped = abandoned_ = true;
    throw Abandoned{};
  }

 private:
  void run_thread(int thread, const std::function<void(int)>& kernel) {
    try {
      await_turn(thread);
      kernel(thread);
    } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): the cause is on record
    }
    pass_turn();
  }

  unsigned meet(Meeting& meeting, int members, unsigned vote) {
    const int me = running_;
    meeting.waiting.push_back(me);
    meeting.votes += vote;
    if (std::ssize(meeting.waiting) == members) release(meeting);
    pass_turn();
    await_turn(me);
    return answers_[me];
  }

  void release(Meeting& meeting) {
    for (const int thread : meeting.waiting) {
      answers_[thread] = meeting.votes;
      ready_.push_back(thread);
    }
    meeting = {};
  }

  void await_turn(int thread) {
    while (sem_wait(&turns_[thread]) != 0) {
    }
    if (abandoned_) throw Abandoned{};
  }

  // Mostly to a thread that has just become ready, so that some warps race ahead of the others.
  void pass_turn() {
    if (ready_.empty()) {
      release(barrier_);
      for (Meeting& meeting : ballots_) release(meeting);
      if (ready_.empty()) return;
      run_.undefined = run_.undefined || !run_.trapped;
      abandoned_ = true;
    }
    if (dice_.one_in(16)) std::swap(ready_.back(), ready_[dice_.from(0, std::ssize(ready_) - 1)]);
    running_ = ready_.back();
    ready_.pop_back();
    sem_post(&turns_[running_]);
  }

  Dimensions size_;
  int threads_;
  Dice dice_;
  std::vector<sem_t> turns_;
  std::vector<unsigned> answers_;
  std::vector<Meeting> ballots_;
  Meeting barrier_;
  std::vector<int> ready_;
  int running_ = 0;
  bool abandoned_ = false;
  BlockRun run_;
};

Block* current = nullptr;

}  // namespace

BlockRun run_block(Dimensions size, std::uint64_t seed, const std::function<void(int)>& kernel) {
  Block block(size, seed);
  current = &block;
  const BlockRun run = block.run(kernel);
  current = nullptr;
  return run;
}

Dimensions block_size() {
  return current->size();
}

Dimensions thread_index() {
  const Dimensions size = current->size();
  const unsigned thread = current->running();
  return {thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
}

unsigned ballot(unsigned mask, bool vote) {
  return current->ballot(mask, vote);
}

int barrier(bool vote) {
  return current->barrier(vote);
}

void trap() {
  current->trap();
}

}  // namespace takt::testing
