find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(pinna_test_support STATIC support/files.cpp)
target_include_directories(pinna_test_support PUBLIC .)
target_link_libraries(pinna_test_support PUBLIC GTest::gmock_main)
target_compile_definitions(pinna_test_support PUBLIC
  PINNA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PINNA_BINARY_DIR="${PROJECT_BINARY_DIR}")

# pinna_add_tests(name [PROCESSES count] SOURCES file... LIBRARIES target...)
# Each test is a process, unless they share a few, since loading LibTorch takes longer than most.
function(pinna_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "PROCESSES" "SOURCES;LIBRARIES")
  add_executable(${name} ${tests_SOURCES})
  target_link_libraries(${name} PRIVATE pinna_test_support ${tests_LIBRARIES})
  target_compile_options(${name} PRIVATE -O0)  # Quicker to build.
  if(NOT tests_PROCESSES)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
    return()
  endif()
  foreach(number RANGE 1 ${tests_PROCESSES})
    math(EXPR index "${number} - 1")
    add_test(NAME ${name}.${number} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name}.${number} PROPERTIES COST 75
      ENVIRONMENT "GTEST_TOTAL_SHARDS=${tests_PROCESSES};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

pinna_add_tests(pinna_kernel_tests
  SOURCES host/kernels_test.cpp host/partition_test.cpp host/weight_cache_test.cpp
  LIBRARIES pinna_packing)

if(PINNA_WITH_TORCH)
  set(PINNA_REFERENCE_PYTHON "" CACHE FILEPATH "A Python with transformers, for the reference tests")
  if(PINNA_REFERENCE_PYTHON)
    set(checkpoints ${CMAKE_CURRENT_BINARY_DIR}/checkpoints)
    file(GLOB scripts reference/*.py ${PROJECT_SOURCE_DIR}/scripts/benchmark/random_*.py)
    list(FILTER scripts EXCLUDE REGEX make_exported)
    add_custom_command(OUTPUT ${checkpoints}/done
      COMMAND ${PINNA_REFERENCE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/reference/make_checkpoints.py
              ${checkpoints} whisper wav2vec2 parakeet sensevoice canary qwen3_asr language_models
              speakers modules
      DEPENDS ${scripts}
      COMMENT "Making random checkpoints and the reference outputs for them")
    add_custom_target(pinna_checkpoints ALL DEPENDS ${checkpoints}/done)
  endif()

  # The README's first example, as it stands there.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md)
  file(READ ${PROJECT_SOURCE_DIR}/README.md readme)
  string(REGEX MATCH "#include <pinna/torch.hpp>[^`]*" example "${readme}")
  file(CONFIGURE OUTPUT readme_example.inc CONTENT "@example@" @ONLY)
  target_include_directories(pinna_test_support PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

  if(TARGET torch_cuda OR NOT PINNA_WITH_FFMPEG)
    pinna_add_tests(pinna_gpu_tests SOURCES gpu/cuda_test.cpp LIBRARIES pinna_loader)
  else()
    # All would be skipped, so beside the other tests it is a target only to be linted.
    add_library(pinna_gpu_tests OBJECT EXCLUDE_FROM_ALL
      gpu/cuda_test.cpp gpu/null_cuda_test.cpp gpu/print_traffic.cpp gpu/traffic.cpp)
    target_link_libraries(pinna_gpu_tests PRIVATE pinna_test_support pinna_loader)
  endif()
  add_executable(pinna_time_job gpu/time_job.cpp)
  target_link_libraries(pinna_time_job PRIVATE pinna::torch nlohmann_json::nlohmann_json Threads::Threads)
  set_target_properties(pinna_time_job PROPERTIES EXCLUDE_FROM_ALL ${PINNA_WITH_FFMPEG})
  add_subdirectory(sim)
  if(PINNA_BUILD_NULL_CUDA)
    add_subdirectory(null_cuda)
  endif()
endif()

# All the others decode audio or download a model.
if(NOT (PINNA_WITH_FFMPEG AND PINNA_WITH_CURL))
  return()
endif()
find_package(httplib CONFIG REQUIRED)
find_program(PINNA_FFMPEG_COMMAND ffmpeg REQUIRED)
target_sources(pinna_test_support PRIVATE support/process.cpp support/speech.cpp)
target_link_libraries(pinna_test_support PUBLIC pinna_audio)
target_compile_definitions(pinna_test_support PRIVATE PINNA_FFMPEG="${PINNA_FFMPEG_COMMAND}")

# Linking these modules without LibTorch also proves that they use none of it.
get_property(torch_free_modules GLOBAL PROPERTY PINNA_TORCH_FREE_MODULES)
pinna_add_tests(pinna_host_tests
  SOURCES host/align_test.cpp host/editing_test.cpp host/script_test.cpp host/stored_test.cpp
          host/assembler_test.cpp host/audio_test.cpp host/base_test.cpp host/ctc_beam_test.cpp
          host/channels_test.cpp host/clock_test.cpp host/containers_test.cpp host/engine_parts_test.cpp
          host/file_part_test.cpp host/formats_test.cpp host/gaps_test.cpp
          host/hotwords_test.cpp host/manifest_test.cpp host/member_order_test.cpp host/ngram_test.cpp
          host/options_test.cpp host/planner_test.cpp host/policies_test.cpp
          host/safetensors_test.cpp host/scoring_test.cpp host/search_test.cpp
          host/sections_test.cpp
          host/joins_test.cpp host/review_test.cpp host/spelling_test.cpp host/subtitles_test.cpp
          host/speakers_test.cpp host/clustering_test.cpp host/text_test.cpp host/timing_test.cpp host/transducer_beam_test.cpp host/vad_test.cpp
          host/language_prior_test.cpp host/transducer_text_test.cpp
          host/whisper_search_test.cpp
  LIBRARIES ${torch_free_modules})
pinna_add_tests(pinna_hub_tests PROCESSES 1
  SOURCES host/download_test.cpp LIBRARIES pinna_hub httplib::httplib anl)

# These two files of the device module need no LibTorch, and their tests need a driver.
add_subdirectory(fake_nvml)
pinna_add_tests(pinna_driver_tests
  SOURCES host/gpu_support_test.cpp ../src/device/gpu_support.cpp ../src/device/nvml.cpp
  LIBRARIES pinna_base -Wl,--no-as-needed pinna_fake_nvml ${CMAKE_DL_LIBS})

add_subdirectory(engine)
if(TARGET pinna_server)
  add_subdirectory(fuzz)
endif()

if(NOT PINNA_WITH_TORCH)
  return()
endif()
pinna_add_tests(pinna_model_tests PROCESSES 4
  SOURCES models/device_test.cpp models/folder_test.cpp models/language_model_test.cpp
          models/messy_audio_test.cpp models/reference_test.cpp models/stages_test.cpp
          models/speakers_test.cpp models/adapter_test.cpp models/tuning_test.cpp
          models/speech_test.cpp models/steering_test.cpp models/thinning_test.cpp
          models/prompted_test.cpp models/transcriber_test.cpp
  LIBRARIES pinna_loader)
# It joins the hub's tests, so that their server is compiled once.
target_sources(pinna_hub_tests PRIVATE models/late_download_test.cpp)
target_link_libraries(pinna_hub_tests PRIVATE pinna_loader OpenSSL::Crypto)

# The simulator takes a process-wide slot of LibTorch, so its tests are a program of their own.
pinna_add_tests(pinna_device_tests PROCESSES 4
  SOURCES devices/count_test.cpp devices/family_test.cpp devices/graph_test.cpp
          devices/language_model_test.cpp devices/memory_test.cpp devices/mask_test.cpp
          devices/layer_test.cpp devices/prior_test.cpp
          devices/module_file_test.cpp devices/module_test.cpp devices/placement_test.cpp
          devices/scope_test.cpp devices/speakers_test.cpp
  LIBRARIES pinna_loader pinna_sim)
add_executable(pinna_reload_memory devices/reload_memory.cpp)
target_link_libraries(pinna_reload_memory PRIVATE pinna::pinna)

if(PINNA_BUILD_EXAMPLES)
  pinna_add_tests(pinna_command_tests
    SOURCES command/batch_test.cpp command/command_test.cpp command/habits_test.cpp
            command/output_test.cpp command/preloaded_test.cpp command/recordings_test.cpp
            command/overwrite_test.cpp command/stages_test.cpp)
  add_dependencies(pinna_command_tests pinna_cli pinna_fake_nvml pinna_sim transcribe_file
                   frame_classifier)
endif()

# scripts/package-check runs it; here it is compiled so that it is linted.
add_library(pinna_outside_host OBJECT EXCLUDE_FROM_ALL outside/host.cpp)
target_link_libraries(pinna_outside_host PRIVATE pinna::torch spdlog::spdlog)

set(PINNA_TEST_PYTHON "" CACHE FILEPATH "A Python with torch, pytest, jiwer and openai")
set(PINNA_SLOW_TEST_PYTHON "" CACHE FILEPATH "A Python with torch, pytest, Ray and Selenium")

# pinna_add_python_tests(python label part...)
function(pinna_add_python_tests python label)
  if(NOT (PINNA_BUILD_PYTHON AND python))
    return()
  endif()
  foreach(part IN LISTS ARGN)
    add_test(NAME Python.${part}
      COMMAND ${python} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${part}.py)
    # The cost starts these long ones first.
    set_tests_properties(Python.${part} PROPERTIES
      ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python LABELS ${label} COST 100)
  endforeach()
endfunction()
pinna_add_python_tests("${PINNA_TEST_PYTHON}" python docs everyday live package scoring server speakers)
pinna_add_python_tests("${PINNA_TEST_PYTHON}" slow doc_examples)
pinna_add_python_tests("${PINNA_SLOW_TEST_PYTHON}" slow ray page)

# The manual's C++ examples must compile. Python.doc_examples runs the others.
if(PINNA_TEST_PYTHON)
  file(GLOB pages ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
  add_custom_command(OUTPUT doc_examples.cpp
    COMMAND ${PINNA_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/python/doc_blocks.py doc_examples.cpp
    DEPENDS python/doc_blocks.py ${pages})
  add_library(pinna_doc_examples OBJECT ${CMAKE_CURRENT_BINARY_DIR}/doc_examples.cpp)
  target_link_libraries(pinna_doc_examples PRIVATE pinna::torch)
  target_compile_options(pinna_doc_examples PRIVATE -w -O0)
  set_target_properties(pinna_doc_examples PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

add_subdirectory(scenarios)

add_test(NAME Modules.RefuseAnIndirectLinkToLibTorch
  COMMAND ${CMAKE_COMMAND} --fresh -S ${CMAKE_CURRENT_SOURCE_DIR}/leaky_module -B leaky_module
          -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -G ${CMAKE_GENERATOR})
set_tests_properties(Modules.RefuseAnIndirectLinkToLibTorch PROPERTIES
  PASS_REGULAR_EXPRESSION "pinna_leaky must stay free of LibTorch")
add_test(NAME Modules.RefuseAnIncludeOfAnotherModuleOrOfLibTorch
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/leaky_module -DMODULES=base
          -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
set_tests_properties(Modules.RefuseAnIncludeOfAnotherModuleOrOfLibTorch PROPERTIES
  PASS_REGULAR_EXPRESSION "LibTorch.*ATen.*module[ \n]+engine" FAIL_REGULAR_EXPRESSION "base/error")
