add_compile_definitions(PDMCORE_STORED="${PROJECT_SOURCE_DIR}/tests/stored")
if(EMSCRIPTEN)
  add_link_options(-sNODERAWFS)  # so that a test can read the stored models under node
endif()

function(add_core_test name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

foreach(name kernels_test solver_test pyramid_test shortlist_test motion_test tracking_test
             fitting_test c_api_test)
  add_core_test(${name} ${name}.cpp pdmcore::static)
endforeach()

if(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  add_core_test(threads_test threads_test.cpp pdmcore::static Threads::Threads)
endif()

if(TARGET pdmcore::pdmcore)
  add_core_test(c_api_shared_test c_api_test.cpp pdmcore::pdmcore)
  # Windows looks for a DLL beside the program.
  set_target_properties(c_api_shared_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cpp)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_core_test(latency_contract_test latency_contract_test.cpp pdmcore::static)
endif()

if(CMAKE_CXX_FLAGS MATCHES fuzzer)
  add_executable(fuzz_model fuzz_model.cpp)
  target_link_libraries(fuzz_model PRIVATE pdmcore::static)
  target_link_options(fuzz_model PRIVATE -fsanitize=fuzzer)
endif()
