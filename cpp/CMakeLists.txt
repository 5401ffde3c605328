set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
include_directories(include src)
if(MSVC)
  add_compile_options(/utf-8)
else()
  # Fusing products and sums is left to the kernels, so that processors agree as closely as they can.
  add_compile_options(-Wall -Wextra -Wno-psabi -fno-math-errno -ffp-contract=off)
  if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O3)  # a parent project that sets no build type still gets a fast library
  endif()
endif()

# One object library for each instruction set; dispatch.cpp chooses among them at run time.
set(kernel_objects)
macro(add_kernels name table source)
  add_library(pdmcore_${name} OBJECT src/simd/${source})
  target_compile_definitions(pdmcore_${name} PRIVATE PDMCORE_TABLE=${table} PDMCORE_NAME="${name}")
  if(NOT MSVC)
    target_compile_options(pdmcore_${name} PRIVATE -ffp-contract=fast ${ARGN})
  endif()
  list(APPEND kernel_objects $<TARGET_OBJECTS:pdmcore_${name}>)
endmacro()

add_kernels(scalar kScalarKernels plain.cpp -DPDMCORE_SCALAR -fno-tree-vectorize -fno-tree-slp-vectorize)
add_kernels(portable kPortableKernels plain.cpp)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" PDMCORE_X86)
if(PDMCORE_X86 AND NOT MSVC)
  add_kernels(avx2 kAvx2Kernels avx2.cpp -mavx2 -mfma)
  add_kernels(avx512 kAvx512Kernels avx2.cpp -mavx2 -mfma -mavx512vl -mavx512bw -mavx512vnni
              -mprefer-vector-width=256)
  set_source_files_properties(src/simd/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS PDMCORE_X86)
endif()

set(sources
    src/fit/appearance_step.cpp src/fit/asm_step.cpp src/fit/descriptors.cpp
    src/fit/gauss_newton_step.cpp src/fit/judge.cpp src/fit/profiles.cpp src/fit/regression_step.cpp
    src/fit/scratch.cpp src/fit/search.cpp src/fit/texture.cpp
    src/image/field.cpp src/image/pyramid.cpp src/image/view.cpp
    src/model_file/checksum.cpp src/model_file/header.cpp src/model_file/model_file.cpp
    src/shape/shape_space.cpp src/shape/solver.cpp
    src/simd/dispatch.cpp
    src/track/detector.cpp src/track/smoothing.cpp src/track/sweep.cpp src/track/tracker.cpp
    src/fitter.cpp src/model.cpp)

include(GNUInstallDirs)
macro(add_core target type)
  add_library(${target} ${type} ${sources} ${kernel_objects})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
      $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endmacro()

add_core(pdmcore_static STATIC)
add_library(pdmcore::static ALIAS pdmcore_static)
