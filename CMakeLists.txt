cmake_minimum_required(VERSION 3.20)
project(pdmcore VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Small, fast deformable shape models: find and track landmarks")

option(PDMCORE_PYTHON "Build the Python extension" OFF)
option(PDMCORE_TESTS "Build the native tests and benchmark" OFF)
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(PDMCORE_TESTS)
  enable_testing()
endif()
add_subdirectory(cpp)
if(PDMCORE_PYTHON)
  add_subdirectory(python)
endif()
