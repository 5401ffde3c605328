# A project of its own: cmake -S cpp/examples -B build/examples -DCMAKE_PREFIX_PATH=<the install>
cmake_minimum_required(VERSION 3.20)
project(pdmcore_examples LANGUAGES C CXX)

if(PDMCORE_SOURCE)
  add_subdirectory(${PDMCORE_SOURCE} pdmcore EXCLUDE_FROM_ALL)
else()
  find_package(pdmcore REQUIRED)
endif()

# A program ships the models that it needs. These put the ready ones beside the examples.
file(GLOB models ${pdmcore_MODELS_DIR}/*.pdm)
file(COPY ${models} DESTINATION ${CMAKE_CURRENT_BINARY_DIR})

add_executable(find find.c)
target_link_libraries(find PRIVATE pdmcore::pdmcore)

if(UNIX)
  add_executable(bench bench.c)
  target_link_libraries(bench PRIVATE pdmcore::pdmcore)
endif()

add_executable(track track.cpp)
target_link_libraries(track PRIVATE pdmcore::static)
