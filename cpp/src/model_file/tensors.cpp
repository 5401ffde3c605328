#include "model_file/tensors.hpp"

#include <algorithm>
#include <cstring>

namespace pdmcore {

Tensors::Tensors(const ModelFile& file)
    : table_(&file.tensors()), read_(std::make_shared<std::set<const Tensor*>>()) {}

Tensors Tensors::group(const std::string& name) const {
  Tensors inner = *this;
  inner.prefix_ += name + ".";
  return inner;
}

bool Tensors::has(const std::string& name) const {
  const auto& tensors = *table_;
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

const Tensor& Tensors::find(const std::string& name) const {
  const auto found = table_->find(prefix_ + name);
  if (found == table_->end()) fail(name, "is missing");
  return found->second;
}

void Tensors::leave_for_python(std::initializer_list<const char*> names) const {
  for (const char* name : names) read_->insert(&find(name));
}

void Tensors::refuse_unread() const {
  for (const auto& [name, tensor] : *table_) {
    if (!read_->contains(&tensor)) too_new("a tensor", name);
  }
}

void Tensors::refuse_kind() const {
  const auto first = table_->lower_bound(prefix_);
  if (first == table_->end() || !first->first.starts_with(prefix_)) fail("*", "is missing");
  const std::string& name = first->first;
  too_new("a kind of part", name.substr(0, name.find('.', prefix_.size())));
}

int Tensors::length(const std::string& name, int least, int most) const {
  const auto& dimensions = find(name).dimensions;
  if (dimensions.empty()) fail(name, "has the wrong shape");
  const int size = static_cast<int>(dimensions[0]);
  if (size < least || size > most) {
    fail(name, "must have from " + std::to_string(least) + " to " + std::to_string(most) + " rows");
  }
  return size;
}

std::string_view Tensors::raw(const std::string& name, std::string_view type,
                              Dimensions dimensions) const {
  const Tensor& tensor = find(name);
  if (tensor.type != type) fail(name, "has the wrong type");
  const auto same = [](std::uint64_t stored, int wanted) {
    return static_cast<int>(stored) == wanted;
  };
  if (!std::ranges::equal(tensor.dimensions, dimensions, same)) fail(name, "has the wrong shape");
  read_->insert(&tensor);
  return tensor.bytes;
}

template <typename Stored, typename Value>
std::vector<Value> Tensors::read(const std::string& name, std::string_view type,
                                 Dimensions dimensions, Value least, Value most) const {
  const std::string_view bytes = raw(name, type, dimensions);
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

std::vector<float> Tensors::floats(const std::string& name, Dimensions dimensions, float least,
                                   float most) const {
  // The shape model is stored in double precision, so that Python gets it back exactly.
  if (find(name).type == "F64") return read<double>(name, "F64", dimensions, least, most);
  return read<float>(name, "F32", dimensions, least, most);
}

std::vector<std::int32_t> Tensors::integers(const std::string& name, Dimensions dimensions,
                                            int least, int most) const {
  return read<std::int32_t>(name, "I32", dimensions, least, most);
}

std::span<const std::int8_t> Tensors::bytes(const std::string& name, Dimensions dimensions) const {
  const std::string_view values = raw(name, "I8", dimensions);
  return {reinterpret_cast<const std::int8_t*>(values.data()), values.size()};
}

std::string Tensors::text(const std::string& name) const {
  const std::string_view bytes = raw(name, "U8", {length(name, 1, limits::kNameLength)});
  // Names reach C strings and terminals.
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == '\x7f'; };
  if (std::ranges::any_of(bytes, is_control)) fail(name, "holds a control character");
  return std::string(bytes);
}

}  // namespace pdmcore
