find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS
                    module.cpp errors.cpp file.cpp pixel_statistics.cpp fitting.cpp tracking.cpp sampling.cpp
                    observing.cpp warping.cpp network.cpp head_pose.cpp yuv.cpp kernels.cpp)

add_custom_target(source_digest
    COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/source_digest.cpp.in
            -DOUTPUT=source_digest.cpp -P ${PROJECT_SOURCE_DIR}/cpp/cmake/source_digest.cmake
    BYPRODUCTS source_digest.cpp VERBATIM)
target_sources(_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/source_digest.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/source_digest.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set_target_properties(_core PROPERTIES UNITY_BUILD ${PDMCORE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(_core PRIVATE ../cpp/src)
target_link_libraries(_core PRIVATE pdmcore::static)
if(NOT MSVC)
  target_compile_options(_core PRIVATE -O2 -Wall -Wextra)
endif()

if(SKBUILD)
  install(TARGETS _core DESTINATION pdmcore COMPONENT python)
else()
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/src/pdmcore)
endif()
