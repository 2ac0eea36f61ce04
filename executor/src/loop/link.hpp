#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "loop/state.hpp"

namespace takt::loop {

// A word of the mailbox, which the GPU reads and writes meanwhile.
template <class T>
T load(T& word) noexcept {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}
template <class T>
void store(T& word, T value) noexcept {
  std::atomic_ref(word).store(value, std::memory_order_release);
}

// The coordinator's end of the two rings. Neither can overflow: the ring of grants has room for all
// that can be open, and the loop is not relaunched unless `has_room`.
class Link {
 public:
  // `board` is the host's copy, for its fixed parts.
  Link(const dispatch::Board& board, Mailbox& mailbox, std::span<Grant> grants,
       std::span<Notice> notices, std::span<SealedTurn> turns)
      : board_(board), mailbox_(mailbox), grants_(grants), notices_(notices), turns_(turns) {}

  void post(const Grant& grant) noexcept {
    const std::uint64_t place = posted_ & (grants_.size() - 1);
    grants_[place] = grant;
    notices_[place] = {dispatch::urgency_of(board_, grant)};
    store(mailbox_.posted, ++posted_);
  }

  std::optional<Turn> receive() noexcept {
    const std::uint64_t next = received_.load(std::memory_order_relaxed);
    SealedTurn& entry = turns_[next & (turns_.size() - 1)];
    const std::uint64_t seal = load(entry.seal);
    const Turn turn = entry.turn;
    if (seal != seal_of(turn, next)) return std::nullopt;
    received_.store(next + 1, std::memory_order_relaxed);
    return turn;
  }

  // Any thread. A launch writes about an eighth of the ring at most, and three can be under way.
  bool has_room() const noexcept { return unread() < std::ssize(turns_) / 2; }

  // Only a flood of dropped jobs within one choice can do this.
  bool overrun() const noexcept { return unread() > std::ssize(turns_); }

 private:
  std::int64_t unread() const noexcept {
    return static_cast<std::int64_t>(load(mailbox_.turns_written) - received_.load());
  }

  dispatch::Board board_;
  Mailbox& mailbox_;
  std::span<Grant> grants_;
  std::span<Notice> notices_;
  std::span<SealedTurn> turns_;
  std::uint64_t posted_ = 0;
  std::atomic<std::uint64_t> received_{0};
};

}  // namespace takt::loop
