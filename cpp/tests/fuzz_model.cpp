// A libFuzzer target for the model reader. It mends each input's checksum, so that mutations reach
// the checks behind it, and then fits, finds and tracks with whatever loads.
#include <cstring>
#include <random>

#include "fixtures.hpp"
#include "model_file/checksum.hpp"
#include "model_file/header.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

void mend_checksum(std::string& file) {
  const std::string_view key = R"("checksum":")";
  const std::size_t found = file.find(key);
  if (found == std::string::npos || found + key.size() + 8 > file.size()) return;
  const std::size_t at = found + key.size();
  const std::string_view bytes = file;
  char digits[9];
  std::snprintf(digits, sizeof digits, "%08x",
                crc32(bytes.substr(at + 8), crc32(bytes.substr(0, at))));
  file.replace(at, 8, digits);
}

// Blind mutations would nearly all land in the weights. This gives each tensor an equal share.
bool mutate_a_tensor(std::uint8_t* data, std::size_t size, std::size_t header_size,
                     std::minstd_rand& random) try {
  const Header header = parse_header({reinterpret_cast<const char*>(data) + 8, header_size});
  if (header.tensors.empty()) return false;
  const TensorEntry& entry =
      std::next(header.tensors.begin(), static_cast<int>(random() % header.tensors.size()))->second;
  if (entry.offsets.size() != 2 || entry.offsets[1] > size - 8 - header_size ||
      entry.offsets[0] > entry.offsets[1] || entry.offsets[1] - entry.offsets[0] < 4) {
    return false;
  }
  if (entry.type == "U8") {
    // A name. Those of a graph's maps differ in a last digit, so this joins other maps.
    data[8 + header_size + entry.offsets[1] - 1] = '0' + random() % 10;
    return true;
  }
  const double values[] = {0,  1,   -1,  2,   3,    8,   0.011, 0.1,   0.26, 7.9,
                           48, 100, 129, 999, -999, 9e4, 9e11,  -9e11, 1e-38};
  const double value = values[random() % std::size(values)];
  const auto as_float = static_cast<float>(value);
  const auto as_integer = static_cast<std::int32_t>(std::clamp(value, -2e9, 2e9));
  const std::size_t width = entry.type == "F64" ? 8 : 4;
  const void* source =
      width == 8 ? &value
                 : (entry.type == "F32" ? static_cast<const void*>(&as_float) : &as_integer);
  const std::size_t count = (entry.offsets[1] - entry.offsets[0]) / width;
  const bool all = random() % 4 == 0;
  for (std::size_t i = 0; i < (all ? count : std::min<std::size_t>(count, 1)); ++i) {
    std::memcpy(data + 8 + header_size + entry.offsets[0] + (all ? i : random() % count) * width,
                source, width);
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::uint64_t header_size = 0;
  if (size > 8) std::memcpy(&header_size, data, 8);
  const auto choice = random() % 8;
  if (header_size == 0 || header_size > size - 8 || choice == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  if (choice < 3 || !mutate_a_tensor(data, size, header_size, random)) {
    const std::size_t at = random() % header_size;
    const std::size_t length = std::min<std::size_t>(header_size - at, 12);
    LLVMFuzzerMutate(data + 8 + at, length, length);
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Picture picture;
  std::string file(reinterpret_cast<const char*>(data), size);
  mend_checksum(file);
  try {
    const Model model = Model::from_bytes(std::as_bytes(std::span(file)));
    const Seconds limit(0.05);
    const Pin pin{0, {40, 50}};
    Fitter fitter(model);
    CHECK(is_sound(fitter.fit(picture.view(), picture.box, {.deadline = limit})));
    Tracker tracker(model, {.max_objects = 2, .min_size = 90});
    for (int frame = 0; frame < 2; ++frame) {
      const FrameOptions options{.pinned = {&pin, frame == 0 ? 0U : 1U}, .deadline = limit};
      for (const Track* track : tracker.update(picture.view(), options))
        CHECK(is_sound(track->fit));
    }
  } catch (const Error&) {  // a refusal is the right answer to most inputs
    return 0;
  }
  return 0;
}
