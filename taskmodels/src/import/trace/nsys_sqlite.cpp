// Nsight Systems' SQLite export. It makes a table only if it has rows, and the columns differ
// between versions, so both are looked up by name. The tables that hold the profiled process's
// environment and command line are never read.
#include <sqlite3.h>

#include <memory>

#include "import/trace/formats.hpp"
#include "takt/error.hpp"
#include "takt/text.hpp"

namespace takt::importing {
namespace {

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

[[noreturn]] void fail(sqlite3* database) {
  const bool corrupt = sqlite3_errcode(database) == SQLITE_CORRUPT;
  throw InputError(
      (corrupt ? "the database is truncated or damaged: " : "cannot read the database: ") +
      printable(sqlite3_errmsg(database)));
}

// The rows of a table, none if it is missing. Only true tables count: a view could run for ever.
class Rows {
 public:
  Rows(sqlite3* database, const std::string& table) : database_(database) {
    prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '" + table + "'");
    if (!next()) return;
    prepare("SELECT * FROM " + table);
    for (int i = 0; i < sqlite3_column_count(statement_.get()); ++i) {
      columns_.emplace(sqlite3_column_name(statement_.get(), i), i);
    }
  }

  bool next() {
    if (!statement_) return false;
    const int result = sqlite3_step(statement_.get());
    if (result == SQLITE_ROW) return true;
    if (result != SQLITE_DONE) fail(database_);
    statement_.reset();
    return false;
  }

  std::optional<std::int64_t> find(std::string_view column) const {
    const int index = index_of(column);
    if (index < 0) return std::nullopt;
    return sqlite3_column_int64(statement_.get(), index);
  }
  std::int64_t number(std::string_view column) const { return find(column).value_or(0); }
  // Narrowing also turns 4294967291, as one version stores a priority, back into -5.
  int small(std::string_view column) const { return static_cast<int>(number(column)); }

  Instant time(const std::string& column) const {
    const auto value = find(column);
    if (!value) throw InputError("a row of CUDA activity has no '" + column + "'");
    return {*value};
  }

  std::string_view text(std::string_view column) const {
    const int index = index_of(column);
    const auto* value = index < 0 ? nullptr : sqlite3_column_text(statement_.get(), index);
    return value == nullptr ? "" : reinterpret_cast<const char*>(value);
  }

 private:
  void prepare(const std::string& query) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_, query.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
      fail(database_);
    }
    statement_.reset(statement);
  }

  // -1 if the column is missing or null.
  int index_of(std::string_view column) const {
    const auto found = columns_.find(column);
    if (found == columns_.end()) return -1;
    return sqlite3_column_type(statement_.get(), found->second) == SQLITE_NULL ? -1 : found->second;
  }

  sqlite3* database_;
  Statement statement_{nullptr, sqlite3_finalize};
  std::map<std::string, int, std::less<>> columns_;
};

// A global id holds a process id above a thread id, 24 bits each.
int process_of(std::int64_t global_id) {
  return static_cast<int>(global_id >> 24 & 0xffffff);
}

class Export {
 public:
  explicit Export(sqlite3* database) : database_(database) {}

  Trace read() && {
    read_strings();
    read_streams();
    read_kernels();
    read_copies();
    read_unnamed("CUPTI_ACTIVITY_KIND_MEMSET", "memset");
    read_unnamed("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "graph");
    if (strings_.empty() && trace_.operations.empty()) {
      throw InputError("this database is not an export from Nsight Systems");
    }
    read_calls("CUPTI_ACTIVITY_KIND_RUNTIME");
    read_calls("CUPTI_ACTIVITY_KIND_DRIVER");
    read_ranges();
    trace_.settle(read_cards());
    return std::move(trace_);
  }

 private:
  struct Stream {
    std::optional<int> priority;
    bool is_default = false;
  };

  void read_strings() {
    for (Rows row(database_, "StringIds"); row.next();) {
      strings_[row.number("id")] = trace_.names.add(row.text("value"));
    }
  }

  NameId string_at(std::optional<std::int64_t> id) {
    const auto found = id ? strings_.find(*id) : strings_.end();
    return found == strings_.end() ? trace_.names.add("unnamed") : found->second;
  }

  void read_streams() {
    constexpr int null_stream = 3;  // CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL
    for (Rows row(database_, "TARGET_INFO_CUDA_STREAM"); row.next();) {
      streams_[{row.small("processId"), row.small("streamId")}] = {
          row.small("priority"), row.small("flag") == null_stream};
    }
    for (Rows row(database_, "TARGET_INFO_CUDA_NULL_STREAM"); row.next();) {
      streams_[{row.small("processId"), row.small("streamId")}].is_default = true;
    }
    for (Rows row(database_, "TARGET_INFO_CUDA_CONTEXT_INFO"); row.next();) {
      streams_[{row.small("processId"), row.small("nullStreamId")}].is_default = true;
    }
  }

  Operation operation_at(const Rows& row, NameId name) const {
    Operation operation{.name = name,
                        .start = row.time("start"),
                        .end = row.time("end"),
                        .process = process_of(row.number("globalPid")),
                        .device = row.small("deviceId"),
                        .context = row.small("contextId"),
                        .stream = row.small("streamId"),
                        .correlation = row.number("correlationId")};
    if (const auto stream = streams_.find(operation.queue()); stream != streams_.end()) {
      operation.priority = stream->second.priority;
      operation.default_stream = stream->second.is_default;
    } else {
      operation.default_stream = operation.stream == usual_default_stream;
    }
    return operation;
  }

  void read_kernels() {
    for (Rows row(database_, "CUPTI_ACTIVITY_KIND_KERNEL"); row.next();) {
      const auto volume = [&](const char* x, const char* y, const char* z) {
        return checked::multiply(checked::multiply(row.number(x), row.number(y)), row.number(z));
      };
      const auto name = row.find("demangledName");
      Operation kernel = operation_at(row, string_at(name ? name : row.find("shortName")));
      kernel.blocks = volume("gridX", "gridY", "gridZ");
      kernel.threads = static_cast<int>(volume("blockX", "blockY", "blockZ"));
      kernel.registers = row.small("registersPerThread");
      const auto fixed = row.find("staticSharedMemory");
      kernel.size = {fixed ? checked::add(*fixed, row.number("dynamicSharedMemory")) : -1};
      trace_.add(kernel);
    }
  }

  // The numbers are those of the export's tables ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND.
  void read_copies() {
    constexpr std::optional<std::int64_t> pageable = 0;
    for (Rows row(database_, "CUPTI_ACTIVITY_KIND_MEMCPY"); row.next();) {
      const int kind = row.small("copyKind");
      const bool up = kind == 1 || kind == 3 || kind == 11;
      const bool down = kind == 2 || kind == 4 || kind == 12;
      const char* name = up ? "memcpy HtoD" : down ? "memcpy DtoH" : "memcpy DtoD";
      Operation copy = operation_at(row, trace_.names.add(name));
      copy.kind = kind_of_copy(name);
      copy.size = {row.number("bytes")};
      copy.pageable = row.find("srcKind") == pageable || row.find("dstKind") == pageable;
      trace_.add(copy);
    }
  }

  void read_unnamed(const std::string& table, std::string_view name) {
    for (Rows row(database_, table); row.next();) {
      trace_.add(operation_at(row, trace_.names.add(name)));
    }
  }

  static HostSpan span_at(const Rows& row, NameId name) {
    const std::int64_t thread = row.number("globalTid");
    return {name,
            process_of(thread),
            thread,
            row.time("start"),
            row.time("end"),
            row.number("correlationId")};
  }

  void read_calls(const std::string& table) {
    for (Rows row(database_, table); row.next();) {
      trace_.calls.push_back(span_at(row, string_at(row.find("nameId"))));
    }
  }

  // Marks, and ranges that never ended, have no end.
  void read_ranges() {
    for (Rows row(database_, "NVTX_EVENTS"); row.next();) {
      if (row.number("end") <= row.number("start")) continue;
      const std::string_view text = row.text("text");
      trace_.ranges.push_back(
          span_at(row, text.empty() ? string_at(row.find("textId")) : trace_.names.add(text)));
    }
  }

  // CUDA numbers the devices, and so the operations, by cuDevice; `id` is the system's numbering.
  std::map<int, Card> read_cards() const {
    std::map<int, Card> cards;
    for (Rows row(database_, "TARGET_INFO_GPU"); row.next();) {
      cards[row.small(row.find("cuDevice") ? "cuDevice" : "id")] = {
          .name = std::string(row.text("name")),
          .sms = row.small("smCount"),
          .threads_per_sm = static_cast<int>(std::int64_t{row.small("maxWarpsPerSm")} * 32),
          .registers_per_sm = row.small("maxRegistersPerSm"),
          .blocks_per_sm = row.small("maxBlocksPerSm"),
          .shared_memory_per_sm = {row.number("maxShmemPerSm")}};
    }
    return cards;
  }

  sqlite3* database_;
  Trace trace_;
  std::unordered_map<std::int64_t, NameId> strings_;
  std::map<std::pair<int, int>, Stream> streams_;
};

}  // namespace

Trace read_nsys_sqlite(const std::filesystem::path& file) {
  sqlite3* handle = nullptr;
  // An absolute path cannot be mistaken for a URI.
  const int result = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &handle,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  const Database database(handle, sqlite3_close);
  if (result != SQLITE_OK) fail(handle);
  return Export(handle).read();
}

}  // namespace takt::importing
