# NVIDIA's libraries and Pinna look for the driver and for NVML by these names. They get a folder of
# their own, so that no other program finds them.
add_library(pinna_null_driver SHARED
  costs.cpp cublas.cpp cudnn.cpp cufft.cpp devices.cpp launches.cpp machine.cpp memory.cpp
  operators.cpp streams.cpp)
set_target_properties(pinna_null_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(pinna_null_driver PUBLIC ..)
target_include_directories(pinna_null_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(pinna_null_driver PRIVATE torch nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# LibTorch's RecordFunction has another layout without it.
target_compile_definitions(pinna_null_driver PRIVATE NDEBUG)

add_library(pinna_null_nvml SHARED nvml.cpp)
set_target_properties(pinna_null_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
target_link_libraries(pinna_null_nvml PRIVATE pinna_null_driver)

add_custom_target(pinna_null_cuda DEPENDS pinna_null_driver pinna_null_nvml)
foreach(target pinna_null_driver pinna_null_nvml)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/null_cuda CXX_VISIBILITY_PRESET default)
  pinna_optimise_lightly(${target})
endforeach()

add_library(pinna_traffic OBJECT ../gpu/traffic.cpp)
target_include_directories(pinna_traffic PRIVATE ..)
target_link_libraries(pinna_traffic PRIVATE pinna_loader)
pinna_optimise_lightly(pinna_traffic)
add_executable(pinna_print_traffic ../gpu/print_traffic.cpp)

# The tests of a real GPU, and those that need the runtime's counts and faults. Each test is a
# process, with fresh contexts.
add_executable(pinna_null_cuda_tests ../gpu/cuda_test.cpp ../gpu/null_cuda_test.cpp)

# The runtime comes first, so that it stands in for the libraries after it.
foreach(target pinna_print_traffic pinna_null_cuda_tests)
  target_link_libraries(${target} PRIVATE
    -Wl,--push-state,--no-as-needed pinna_null_driver -Wl,--pop-state pinna_traffic pinna_loader)
  add_dependencies(${target} pinna_null_nvml)
endforeach()
target_link_libraries(pinna_null_cuda_tests PRIVATE pinna_test_support)
target_compile_options(pinna_null_cuda_tests PRIVATE -O0)  # Quicker to build.
gtest_discover_tests(pinna_null_cuda_tests TEST_PREFIX NullCuda. DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
