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

include(cmake/kernels.cmake)

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS src/*.cpp)
list(REMOVE_ITEM sources ${kernel_sources})

# Each folder is compiled as one unit, in a third of the time. So two files of a folder must not
# give one name to different things, even in their anonymous namespaces.
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_source_files_properties(src/parts/presence.cpp src/parts/pointwise_judge.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(add_objects target)
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PDMCORE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

include(GNUInstallDirs)
function(add_core target name type objects)
  add_library(${target} ${type} $<TARGET_OBJECTS:${objects}> ${kernel_objects})
  add_library(pdmcore::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

add_objects(pdmcore_objects)
if(EMSCRIPTEN)
  # A page downloads this, and nearly all of its time goes to the vector kernels, which keep -O3.
  target_compile_options(pdmcore_objects PRIVATE -Oz)
  target_compile_options(pdmcore_scalar PRIVATE -Os)
endif()
add_core(pdmcore_static static STATIC pdmcore_objects)
# For a parent project. `find_package` sets the same variable to the installed folder.
set(pdmcore_MODELS_DIR ${PROJECT_SOURCE_DIR}/src/pdmcore/ready CACHE INTERNAL "The ready models")
if(NOT PDMCORE_PYTHON AND NOT EMSCRIPTEN)  # those need the static library alone
  include(cmake/shared_library.cmake)
endif()
if(PDMCORE_TESTS)
  add_subdirectory(tests)
endif()
