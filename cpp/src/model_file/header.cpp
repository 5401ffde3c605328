#include "model_file/header.hpp"

#include <algorithm>
#include <charconv>

#include "model_file/limits.hpp"
#include "pdmcore/error.hpp"

namespace pdmcore {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  // Calls `value(key)` for each member, which must read that member's value.
  template <typename Visit>
  void object(Visit value) {
    expect('{');
    if (take('}')) return;
    std::size_t members = 0;
    do {
      if (++members > limits::kTensors) damaged("its header has too many entries");
      const std::string_view key = string();
      expect(':');
      value(key);
    } while (take(','));
    expect('}');
  }

  std::string_view string() {
    expect('"');
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) fail();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::vector<std::uint64_t> numbers() {
    std::vector<std::uint64_t> values;
    expect('[');
    if (take(']')) return values;
    do {
      skip_spaces();
      std::uint64_t value = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
      if (error != std::errc() || values.size() == limits::kTensorRank) fail();
      rest_.remove_prefix(end - rest_.data());
      values.push_back(value);
    } while (take(','));
    expect(']');
    return values;
  }

  void finish() {
    skip_spaces();
    if (!rest_.empty()) fail();
  }

  [[noreturn]] static void fail() { damaged("its header cannot be read"); }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(char symbol) {
    skip_spaces();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail();
  }

  std::string_view rest_;
};

}  // namespace

void reject_model(const std::string& message) { throw Error(Error::Cause::kModel, message); }

void damaged(const std::string& detail) { reject_model("the model file is damaged: " + detail); }

void too_new(const std::string& what, std::string_view name) {
  // The name comes from the file, and a message must be plain text.
  std::string shown(name);
  std::ranges::replace_if(shown, [](char symbol) { return symbol < ' ' || symbol > '~'; }, '?');
  reject_model("the model file holds " + what + " that this release does not know, '" + shown +
               "': upgrade pdmcore");
}

Header parse_header(std::string_view text) {
  Header header;
  Parser parser(text);
  parser.object([&](std::string_view name) {
    if (name == "__metadata__") {
      parser.object([&](std::string_view key) { header.metadata[key] = parser.string(); });
      return;
    }
    TensorEntry& entry = header.tensors[name];
    parser.object([&](std::string_view key) {
      if (key == "dtype") {
        entry.type = parser.string();
      } else if (key == "shape") {
        entry.shape = parser.numbers();
      } else if (key == "data_offsets") {
        entry.offsets = parser.numbers();
      } else {
        Parser::fail();
      }
    });
  });
  parser.finish();
  return header;
}

}  // namespace pdmcore
