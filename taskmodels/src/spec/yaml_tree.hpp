// YAML as a tree whose nodes know where they came from.
//
// It is built from yaml-cpp's events and not from its nodes, which accept repeated keys, leave `<<`
// unmerged and let aliases form cycles.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace takt::spec {

struct Node {
  enum class Kind { null, scalar, list, map };
  struct Entry {
    const Node* key;
    const Node* value;
  };

  Kind kind = Kind::null;
  const std::string* file = nullptr;
  int line = 0;  // from 1
  int column = 0;
  std::string text{};
  std::vector<const Node*> items{};
  std::vector<Entry> entries{};  // with distinct scalar keys, merged ones included
};

// Throws InputError with the node's place and the cause.
[[noreturn]] void fail(const Node& at, std::string_view cause);

class YamlFile {
 public:
  YamlFile(std::string_view text, std::string name);
  YamlFile(const YamlFile&) = delete;
  YamlFile& operator=(const YamlFile&) = delete;

  // At least one. Empty documents are left out.
  const std::vector<const Node*>& documents() const { return documents_; }

 private:
  std::string name_;
  std::deque<Node> nodes_;
  std::vector<const Node*> documents_;
};

}  // namespace takt::spec
