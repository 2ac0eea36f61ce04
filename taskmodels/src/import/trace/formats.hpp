// The readers of each profiler's files, one to a file.
#pragma once

#include <filesystem>
#include <iosfwd>

#include "import/json_records.hpp"
#include "import/trace/trace.hpp"

namespace takt::importing {

class KinetoReader {
 public:
  bool take(const Record& record);  // false if the record is no part of a Chrome trace
  Trace finish() &&;

 private:
  void take_operation(const Record& event, const std::string& category);
  HostSpan span_of(const Record& event);

  Trace trace_;
  NameTable threads_;
  std::map<int, Card> cards_;
};

Trace read_nsys_sqlite(const std::filesystem::path& file);
Trace read_nsys_csv(std::istream& input);

}  // namespace takt::importing
