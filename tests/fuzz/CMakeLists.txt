# With PINNA_FUZZ each is a libFuzzer program. Otherwise it is only compiled, so that it cannot rot.
find_package(CLI11 2.6 CONFIG REQUIRED)
set(cli ${PROJECT_SOURCE_DIR}/examples/cli)
set(fuzzers arpa audio config encoded funasr hotwords manifest results safetensors text
            torch_file vocabulary)

add_library(pinna_fuzz_support INTERFACE)
target_include_directories(pinna_fuzz_support INTERFACE ${cli} ${cli}/..)
target_link_libraries(pinna_fuzz_support INTERFACE pinna_test_support ${torch_free_rooms} CLI11::CLI11)

foreach(name IN LISTS fuzzers)
  if(PINNA_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE pinna_fuzz_support)
endforeach()
if(PINNA_FUZZ)
  target_sources(fuzz_config PRIVATE ${cli}/config_file.cpp ${cli}/options.cpp)
endif()
