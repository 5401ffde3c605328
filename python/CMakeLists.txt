find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp fitting.cpp tracking.cpp sampling.cpp kernels.cpp)
target_include_directories(_core PRIVATE ../cpp/src)
target_link_libraries(_core PRIVATE pdmcore::static)
if(NOT MSVC)
  # The core does the work; the glue only needs to build quickly and stay small.
  target_compile_options(_core PRIVATE -O1 -Wall -Wextra)
endif()

if(SKBUILD)
  install(TARGETS _core DESTINATION pdmcore COMPONENT python)
else()
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/src/pdmcore)
endif()
