#include "model_file/model_file.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "model_file/checksum.hpp"
#include "model_file/limits.hpp"
#include "model_file/upgrade.hpp"

namespace pdmcore {
namespace {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

constexpr std::string_view kModelKinds[] = {"cascade", "asm", "aam", "network"};
// A file begins with the length of its header, in this many bytes.
constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);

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

std::string_view header_text(std::string_view file) {
  if (file.size() > limits::kFileBytes) reject_model("the model file is larger than 1 GiB");
  if (file.size() <= kLengthBytes) reject_model("the model file is empty or cut off");
  std::uint64_t size = 0;
  std::memcpy(&size, file.data(), kLengthBytes);
  if (file[kLengthBytes] != '{' || size > limits::kHeaderBytes) {
    reject_model("this is not a pdmcore model file, or its first bytes are damaged");
  }
  if (size > file.size() - kLengthBytes) reject_model("the model file is cut off");
  return file.substr(kLengthBytes, size);
}

// The tensors must tile the data exactly, so that no read can be larger than the file.
void check_layout(const Header& header, std::size_t data_size) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;
  for (const auto& [name, entry] : header.tensors) {
    std::uint64_t size = item_size(entry.type);
    for (const std::uint64_t axis : entry.shape) {
      if (axis > limits::kFileBytes || size * axis > limits::kFileBytes) {
        damaged("a tensor is too large");
      }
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
  if (end > data_size) reject_model("the model file is cut off");
  if (end < data_size) damaged("it has bytes after its last tensor");
}

}  // namespace

ModelFile::ModelFile(std::span<const std::byte> bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::string_view text = header_text(file);
  const std::string_view data = file.substr(kLengthBytes + text.size());
  const Header header = parse_header(text);
  metadata_ = header.metadata;

  if (metadata("format") != "pdmcore") {
    reject_model("this is not a pdmcore model file, or its header is damaged");
  }
  const std::uint32_t version = parse_number(metadata("version"), 10, "format version");
  if (version == 0) damaged("its format version is 0");
  if (version > kFormatVersion) {
    reject_model("the model file has format version " + std::to_string(version) +
                 ", from a newer pdmcore; this one reads up to version " +
                 std::to_string(kFormatVersion) + ": upgrade it");
  }
  check_layout(header, data.size());
  check_sum(file);

  for (const auto& [name, entry] : header.tensors) {
    tensors_[std::string(name)] = {
        .type = entry.type,
        .dimensions = entry.shape,
        .bytes = data.substr(entry.offsets[0], entry.offsets[1] - entry.offsets[0])};
  }
  if (version == 1) tensors_ = upgrade_from_version_1(tensors_);
  if (version <= 2) tensors_ = upgrade_from_version_2(tensors_);
}

std::string_view ModelFile::metadata(std::string_view key) const {
  const auto found = metadata_.find(key);
  return found == metadata_.end() ? "" : found->second;
}

std::string_view ModelFile::kind() const {
  const std::string_view kind = metadata("kind");
  if (kind.empty()) damaged("it does not say which kind of model it holds");
  if (std::ranges::count(kModelKinds, kind) == 0) too_new("a kind of model", kind);
  return kind;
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

}  // namespace pdmcore
