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
  add_compile_options(-Wall -Wextra -Wno-psabi -fno-math-errno -fno-trapping-math -ffp-contract=off)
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
    src/image/field.cpp src/image/pyramid.cpp src/image/reducer.cpp src/image/view.cpp
    src/model_file/checksum.cpp src/model_file/header.cpp src/model_file/model_file.cpp
    src/shape/shape_space.cpp src/shape/solver.cpp
    src/simd/dispatch.cpp
    src/track/detector.cpp src/track/smoothing.cpp src/track/sweep.cpp src/track/tracker.cpp
    src/c_api.cpp src/fitter.cpp src/model.cpp)

add_library(pdmcore_objects OBJECT ${sources})
set(objects $<TARGET_OBJECTS:pdmcore_objects> ${kernel_objects})

include(GNUInstallDirs)
macro(add_core target name type)
  add_library(${target} ${type} ${objects})
  add_library(pdmcore::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endmacro()

add_core(pdmcore_static static STATIC)
if(PDMCORE_TESTS)
  add_subdirectory(tests)
endif()
if(PDMCORE_PYTHON)
  return()  # a wheel needs the static library alone
endif()

add_core(pdmcore pdmcore SHARED)
target_compile_definitions(pdmcore_objects PRIVATE PDMCORE_SHARED PDMCORE_BUILDING)
target_compile_definitions(pdmcore INTERFACE PDMCORE_SHARED)
# Before 1.0, a minor release may change the C++ ABI.
set_target_properties(pdmcore PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT WIN32)
  set_target_properties(pdmcore_static PROPERTIES OUTPUT_NAME pdmcore)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(pdmcore PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map)
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pdmcore)
install(TARGETS pdmcore pdmcore_static EXPORT pdmcore)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT pdmcore NAMESPACE pdmcore:: FILE pdmcoreConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pdmcoreConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pdmcoreConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that the installed tree can be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "\\+\\+|^m$")
list(JOIN runtime " -l" runtime)
configure_file(cmake/pdmcore.pc.in pdmcore.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pdmcore.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
