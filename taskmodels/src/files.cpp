#include "takt/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "takt/error.hpp"
#include "takt/text.hpp"

namespace takt {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void refuse(const fs::path& file, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", printable(file.string()), cause));
}

[[noreturn]] void fail(const fs::path& file, std::string_view verb, int code = errno) {
  refuse(file, fmt::format("cannot {}: {}", verb, std::generic_category().message(code)));
}

// A new file beside the target, removed again unless it has replaced the target.
class Draft {
 public:
  explicit Draft(const fs::path& target) : shown_(target) {
    std::error_code error;
    target_ = fs::weakly_canonical(target, error);  // a link keeps pointing to the file
    if (error) fail(shown_, "write", error.value());
    if (fs::exists(target_) && !fs::is_regular_file(target_)) {
      refuse(shown_, "cannot write: it is not a plain file");
    }
    path_ = fmt::format("{}.{}.part", target_.string(), gettid());
    file_.reset(std::fopen(path_.c_str(), "wbx"));
    if (!file_) fail(shown_, "write");
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(path_.c_str()); }

  void commit(std::string_view contents) {
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    if (std::fwrite(contents.data(), 1, contents.size(), file_.get()) != contents.size() ||
        std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
        std::rename(path_.c_str(), target_.c_str()) != 0) {
      fail(shown_, "write");
    }
  }

 private:
  fs::path shown_;
  fs::path target_;
  fs::path path_;
  File file_;
};

}  // namespace

std::string read_file(const fs::path& file, Bytes limit) {
  const File input(std::fopen(file.c_str(), "rb"));
  if (!input) fail(file, "read");
  // A pipe has no size to ask for, so the limit is checked as the text comes in.
  std::string contents;
  std::array<char, 1U << 16U> buffer;
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), input.get())) {
    contents.append(buffer.data(), count);
    if (std::ssize(contents) > limit.count) {
      refuse(file, fmt::format("the file is larger than the limit of {} MiB",
                               limit.count / mebibytes(1).count));
    }
  }
  if (std::ferror(input.get()) != 0) fail(file, "read");
  return contents;
}

void write_file(const fs::path& file, std::string_view contents) {
  Draft(file).commit(contents);
}

void check_writable(const fs::path& file) {
  const Draft unused(file);
}

}  // namespace takt
