#include "simd/processor.hpp"

#if defined(PDMCORE_X86) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(PDMCORE_X86)
#include <cpuid.h>
#elif defined(PDMCORE_NEON_DOT)
#include <sys/auxv.h>
#endif

#include <array>

namespace pdmcore {

#ifdef PDMCORE_X86
namespace {

// The bits are those of Intel's Software Developer's Manual, under CPUID and XGETBV.
constexpr unsigned kSse41 = 1U << 19;                         // leaf 1, ECX
constexpr unsigned kFmaAndAvx = 1U << 12 | 1U << 28;          // leaf 1, ECX
constexpr unsigned kStateIsReported = 1U << 27;               // leaf 1, ECX
constexpr unsigned kAvx2 = 1U << 5;                           // leaf 7, EBX
constexpr unsigned kAvx512 = 3U << 16 | 1U << 28 | 3U << 30;  // leaf 7, EBX: F, DQ, CD, BW and VL
constexpr unsigned kVnni = 1U << 11;                          // leaf 7, ECX
// The registers that the operating system keeps when it switches threads.
constexpr unsigned kKeepsAvx = 0x06;
constexpr unsigned kKeepsAvx512 = 0xE6;

struct Leaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

#ifdef _MSC_VER
Leaf identify(int leaf) {
  std::array<int, 4> words{};
  __cpuidex(words.data(), leaf, 0);
  const auto word = [&](int i) { return static_cast<unsigned>(words[i]); };
  return {word(0), word(1), word(2), word(3)};
}

unsigned kept_registers() { return static_cast<unsigned>(_xgetbv(0)); }
#else
Leaf identify(int leaf) {
  Leaf words;
  __cpuid_count(leaf, 0, words.eax, words.ebx, words.ecx, words.edx);
  return words;
}

unsigned kept_registers() {
  unsigned low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}
#endif

bool has(unsigned word, unsigned bits) { return (word & bits) == bits; }

}  // namespace

std::vector<const Kernels*> runnable_tables() {
  std::vector<const Kernels*> tables{&kScalarKernels};
  const Leaf basic = identify(1);
  if (!has(basic.ecx, kSse41)) return tables;
  tables.push_back(&kPortableKernels);

  if (!has(basic.ecx, kFmaAndAvx | kStateIsReported) || identify(0).eax < 7) return tables;
  const Leaf extended = identify(7);
  const unsigned kept = kept_registers();
  if (!has(extended.ebx, kAvx2) || !has(kept, kKeepsAvx)) return tables;
  tables.push_back(&kAvx2Kernels);

  if (has(extended.ebx, kAvx512) && has(extended.ecx, kVnni) && has(kept, kKeepsAvx512)) {
    tables.push_back(&kAvx512Kernels);
  }
  return tables;
}

#else

std::vector<const Kernels*> runnable_tables() {
  std::vector<const Kernels*> tables{&kScalarKernels, &kPortableKernels};
#ifdef PDMCORE_NEON_DOT
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) tables.push_back(&kNeonDotKernels);
#endif
  return tables;
}

#endif

}  // namespace pdmcore
