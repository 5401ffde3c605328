find_package(Threads REQUIRED)
add_compile_definitions(PDMCORE_STORED="${PROJECT_SOURCE_DIR}/tests/stored")
link_libraries(pdmcore::static Threads::Threads)

foreach(name fitting_test c_api_test threads_test latency_contract_test)
  add_executable(${name} ${name}.cpp)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(latency_bench ${PROJECT_SOURCE_DIR}/bench/latency.cpp)

if(CMAKE_CXX_FLAGS MATCHES fuzzer)
  add_executable(fuzz_model fuzz_model.cpp)
  target_link_options(fuzz_model PRIVATE -fsanitize=fuzzer)
endif()
