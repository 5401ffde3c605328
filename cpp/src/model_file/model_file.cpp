#include "model_file/model_file.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "model_file/checksum.hpp"

namespace pdmcore {
namespace {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

std::uint64_t item_size(std::string_view type) {
  if (type == "I8" || type == "U8" || type == "BOOL") return 1;
  if (type == "F32" || type == "I32") return 4;
  if (type == "F64" || type == "I64") return 8;
  damaged("a tensor has an unknown type");
}

std::uint32_t parse_number(std::string_view text, int base, const char* what) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) {
    damaged(std::string("its ") + what + " cannot be read");
  }
  return value;
}

}  // namespace

ModelFile::ModelFile(std::span<const std::byte> bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (file.size() > limits::kFileBytes) reject_model("the model file is larger than 1 GiB");
  if (file.size() < 9) reject_model("the model file is empty or cut off");
  std::uint64_t header_size = 0;
  std::memcpy(&header_size, file.data(), sizeof header_size);
  if (file[8] != '{' || header_size > limits::kHeaderBytes) {
    reject_model("this is not a pdmcore model file, or its first bytes are damaged");
  }
  if (header_size > file.size() - 8) reject_model("the model file is cut off");
  header_ = parse_header(file.substr(8, header_size));
  data_ = file.substr(8 + header_size);

  if (metadata("format") != "pdmcore") {
    reject_model("this is not a pdmcore model file, or its header is damaged");
  }
  const std::uint32_t version = parse_number(metadata("version"), 10, "format version");
  if (version > kFormatVersion) {
    reject_model("the model file has format version " + std::to_string(version) +
                 ", from a newer pdmcore; this one reads up to version " +
                 std::to_string(kFormatVersion) + ": upgrade it");
  }
  check_layout();
  check_sum(file);
}

std::string_view ModelFile::metadata(std::string_view key) const {
  const auto found = header_.metadata.find(key);
  return found == header_.metadata.end() ? "" : found->second;
}

// The tensors must tile the data exactly, so that no read can be larger than the file.
void ModelFile::check_layout() const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;
  for (const auto& [name, entry] : header_.tensors) {
    std::uint64_t size = item_size(entry.type);
    for (const std::uint64_t axis : entry.shape) {
      if (axis > limits::kFileBytes || size * axis > limits::kFileBytes)
        damaged("a tensor is too large");
      size *= axis;
    }
    if (entry.offsets.size() != 2 || entry.offsets[0] > limits::kFileBytes ||
        entry.offsets[0] + size != entry.offsets[1]) {
      damaged("a tensor's place does not match its shape");
    }
    spans.emplace_back(entry.offsets[0], entry.offsets[1]);
  }
  std::ranges::sort(spans);
  std::uint64_t end = 0;
  for (const auto& [first, last] : spans) {
    if (first != end) damaged("its tensors overlap or leave a gap");
    end = last;
  }
  if (end > data_.size()) reject_model("the model file is cut off");
  if (end < data_.size()) damaged("it has bytes after its last tensor");
}

// The sum covers every byte of the file but its own digits.
void ModelFile::check_sum(std::string_view file) const {
  const std::string_view digits = metadata("checksum");
  const std::uint32_t stated = parse_number(digits, 16, "checksum");
  const auto at = static_cast<std::size_t>(digits.data() - file.data());
  if (crc32(file.substr(at + digits.size()), crc32(file.substr(0, at))) != stated) {
    damaged("its checksum does not match");
  }
}

bool Tensors::has(const std::string& name) const {
  const auto& tensors = file_->header_.tensors;
  const std::string start = prefix_ + name + ".";
  const auto next = tensors.lower_bound(start);
  return tensors.contains(prefix_ + name) ||
         (next != tensors.end() && next->first.starts_with(start));
}

std::vector<Tensors> Tensors::list(const std::string& name, int least, int most) const {
  std::vector<Tensors> groups;
  for (int i = 0; has(name + "." + std::to_string(i)); ++i) {
    if (i == most) fail(name, "has too many parts");
    groups.push_back(group(name + "." + std::to_string(i)));
  }
  if (std::ssize(groups) < least) fail(name, "is missing");
  return groups;
}

void Tensors::fail(const std::string& name, const std::string& problem) const {
  damaged(prefix_ + name + " " + problem);
}

const TensorEntry& Tensors::entry(const std::string& name) const {
  const auto found = file_->header_.tensors.find(prefix_ + name);
  if (found == file_->header_.tensors.end()) fail(name, "is missing");
  return found->second;
}

int Tensors::length(const std::string& name, int least, int most) const {
  const auto& shape = entry(name).shape;
  const int size = shape.empty() ? -1 : static_cast<int>(shape[0]);
  if (size < least || size > most) {
    fail(name, "must have from " + std::to_string(least) + " to " + std::to_string(most) + " rows");
  }
  return size;
}

std::string_view Tensors::raw(const std::string& name, std::string_view type, Shape shape) const {
  const TensorEntry& found = entry(name);
  if (found.type != type) fail(name, "has the wrong type");
  if (!std::ranges::equal(found.shape, shape,
                          [](auto a, auto b) { return static_cast<int>(a) == b; })) {
    fail(name, "has the wrong shape");
  }
  return file_->data_.substr(found.offsets[0], found.offsets[1] - found.offsets[0]);
}

template <typename Stored, typename Value>
std::vector<Value> Tensors::read(const std::string& name, std::string_view type, Shape shape,
                                 Value least, Value most) const {
  const std::string_view bytes = raw(name, type, shape);
  std::vector<Value> values(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored value;
    std::memcpy(&value, bytes.data() + i * sizeof value, sizeof value);
    const bool allowed = value >= least && value <= most;  // false for NaN
    if (!allowed) fail(name, "holds a value out of range");
    values[i] = static_cast<Value>(value);
  }
  return values;
}

std::vector<float> Tensors::floats(const std::string& name, Shape shape, float least,
                                   float most) const {
  // The shape model is stored in double precision, so that Python gets it back exactly.
  if (entry(name).type == "F64") return read<double>(name, "F64", shape, least, most);
  return read<float>(name, "F32", shape, least, most);
}

std::vector<std::int32_t> Tensors::integers(const std::string& name, Shape shape, int least,
                                            int most) const {
  return read<std::int32_t>(name, "I32", shape, least, most);
}

std::span<const std::int8_t> Tensors::bytes(const std::string& name, Shape shape) const {
  const std::string_view values = raw(name, "I8", shape);
  return {reinterpret_cast<const std::int8_t*>(values.data()), values.size()};
}

}  // namespace pdmcore
