# With PINNA_FUZZ each is a libFuzzer program. Otherwise it is a target only to be linted.
find_package(CLI11 2.6 CONFIG REQUIRED)
set(cli ${PROJECT_SOURCE_DIR}/src/cli)
set(fuzzers arpa audio config encoded form funasr hotwords manifest results safetensors text
            torch_file vocabulary)

add_library(pinna_fuzz_support INTERFACE)
target_link_libraries(pinna_fuzz_support INTERFACE pinna_test_support pinna_server_logic
  ${torch_free_modules} CLI11::CLI11)

if(NOT PINNA_FUZZ)
  list(TRANSFORM fuzzers APPEND .cpp)
  add_library(pinna_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
  set_target_properties(pinna_fuzzers PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(pinna_fuzzers PRIVATE pinna_fuzz_support)
  return()
endif()
foreach(name IN LISTS fuzzers)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE pinna_fuzz_support)
endforeach()
target_sources(fuzz_config PRIVATE ${cli}/config_file.cpp ${cli}/console.cpp ${cli}/engine_arguments.cpp
  ${cli}/options.cpp ${cli}/output_arguments.cpp ${cli}/slips.cpp)
