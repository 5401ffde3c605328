#include <atomic>
#include <cstdlib>
#include <string>

#include "base/require.hpp"
#include "pdmcore/instruction_set.hpp"
#include "simd/processor.hpp"

namespace pdmcore {
namespace {

const Kernels* named(std::string_view name) {
  std::string names;
  for (const Kernels* table : runnable_tables()) {
    if (table->name == name) return table;
    names += std::string(" ") + table->name;
  }
  reject("instruction set '" + std::string(name) + "' is not available; choose from" + names);
}

std::atomic<const Kernels*>& chosen() {
  static std::atomic<const Kernels*> table = [] {
    const char* name = std::getenv("PDMCORE_ISA");
    return name != nullptr && *name != '\0' ? named(name) : runnable_tables().back();
  }();
  return table;
}

}  // namespace

const Kernels& active_kernels() { return *chosen().load(std::memory_order_relaxed); }

std::vector<std::string_view> instruction_sets() {
  std::vector<std::string_view> names;
  for (const Kernels* table : runnable_tables()) names.emplace_back(table->name);
  return names;
}

std::string_view instruction_set() { return active_kernels().name; }

void use_instruction_set(std::string_view name) { chosen() = named(name); }

}  // namespace pdmcore
