# One object library of kernels for each instruction set. simd/processor.cpp says which can run.
# Sets `kernel_objects` and `kernel_sources`.
include(CheckCXXSourceCompiles)

function(check_target result condition)
  check_cxx_source_compiles("#if !(${condition})\n#error\n#endif\nint main() {}" ${result})
endfunction()
check_target(PDMCORE_X86 "defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))")
check_target(PDMCORE_ARM "defined(__aarch64__) || defined(_M_ARM64)")

# add_kernels(name table source GCC flags... MSVC flags...)
set(kernel_objects)
function(add_kernels name table source)
  cmake_parse_arguments(flags "" "" "GCC;MSVC" ${ARGN})
  add_library(pdmcore_${name} OBJECT src/simd/${source})
  target_compile_definitions(pdmcore_${name} PRIVATE PDMCORE_TABLE=${table} PDMCORE_NAME="${name}")
  if(MSVC)
    target_compile_options(pdmcore_${name} PRIVATE ${flags_MSVC})
  else()
    target_compile_options(pdmcore_${name} PRIVATE ${flags_GCC})
  endif()
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:pdmcore_${name}> PARENT_SCOPE)
endfunction()

function(tell_processor_check definition)
  set_source_files_properties(src/simd/processor.cpp PROPERTIES
      COMPILE_DEFINITIONS ${definition} SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

add_kernels(scalar kScalarKernels plain.cpp GCC -fno-tree-vectorize -fno-tree-slp-vectorize)
if(PDMCORE_X86)
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC does not align Windows' stack to 32 bytes, yet spills vectors as if it did.
    set(unaligned -Wa,-muse-unaligned-vector-move)
  endif()
  add_kernels(portable kPortableKernels vectorised.cpp GCC -msse4.1)
  add_kernels(avx2 kAvx2Kernels vectorised.cpp GCC -mavx2 -mfma ${unaligned} MSVC /arch:AVX2)
  add_kernels(avx512 kAvx512Kernels vectorised.cpp
      GCC -mavx2 -mfma -mavx512vl -mavx512bw -mavx512vnni -mprefer-vector-width=256 ${unaligned}
      MSVC /arch:AVX512)
  tell_processor_check(PDMCORE_X86)
elseif(PDMCORE_ARM)
  # Every Mac has the dot product, so there the compiler uses it in the portable table.
  add_kernels(portable kPortableKernels vectorised.cpp)
  if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
    add_kernels(neon_dot kNeonDotKernels vectorised.cpp GCC -march=armv8.2-a+dotprod)
    tell_processor_check(PDMCORE_NEON_DOT)
  endif()
elseif(EMSCRIPTEN)
  add_kernels(portable kPortableKernels vectorised.cpp GCC -msimd128)
else()
  # The vector layer does not know this processor, so the compiler vectorises what it can.
  add_kernels(portable kPortableKernels plain.cpp)
endif()

# These are compiled above, and so left out of the core's other sources.
set(kernel_sources src/simd/plain.cpp src/simd/vectorised.cpp)
