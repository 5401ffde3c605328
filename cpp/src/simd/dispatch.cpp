#include <atomic>
#include <cstdlib>
#include <string>

#include "pdmcore/instruction_set.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace pdmcore {
namespace {

std::vector<const Kernels*> available() {
  std::vector<const Kernels*> tables{&kScalarKernels, &kPortableKernels};
#ifdef PDMCORE_X86
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    tables.push_back(&kAvx2Kernels);
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vnni")) {
      tables.push_back(&kAvx512Kernels);
    }
  }
#endif
  return tables;
}

const Kernels* named(std::string_view name) {
  std::string names;
  for (const Kernels* table : available()) {
    if (table->name == name) return table;
    names += std::string(" ") + table->name;
  }
  reject("instruction set '" + std::string(name) + "' is not available; choose from" + names);
}

std::atomic<const Kernels*>& chosen() {
  static std::atomic<const Kernels*> table = [] {
    const char* name = std::getenv("PDMCORE_ISA");
    return name != nullptr && *name != '\0' ? named(name) : available().back();
  }();
  return table;
}

}  // namespace

const Kernels& active_kernels() { return *chosen().load(std::memory_order_relaxed); }

std::vector<std::string_view> instruction_sets() {
  std::vector<std::string_view> names;
  for (const Kernels* table : available()) names.emplace_back(table->name);
  return names;
}

std::string_view instruction_set() { return active_kernels().name; }

void use_instruction_set(std::string_view name) { chosen() = named(name); }

}  // namespace pdmcore
