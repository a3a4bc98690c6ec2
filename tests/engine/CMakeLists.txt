# All that has threads, on a fake model.
set(sources corpus_freshness_test.cpp corpus_identity_test.cpp corpus_test.cpp job_test.cpp
            captioner_test.cpp diarizer_test.cpp live_test.cpp scheduler_test.cpp sequence_test.cpp stream_test.cpp
            ../support/failing_sync.cpp)
if(NOT TARGET pinna_server)
  pinna_add_tests(pinna_engine_tests SOURCES ${sources} LIBRARIES pinna_corpus)
  return()
endif()
list(APPEND sources model_pool_test.cpp protocols_test.cpp server_test.cpp)
pinna_add_tests(pinna_engine_tests
  SOURCES ${sources} sockets_test.cpp LIBRARIES pinna_server pinna_corpus)

set(suppressions -Wl,--export-dynamic-symbol=__tsan_default_suppressions)
target_link_options(pinna_engine_tests PRIVATE ${suppressions})

# All but the sockets under the thread sanitizer, for .ci/run. Only the code that has locks is
# compiled again, which takes a third of the time of the tsan preset.
add_executable(pinna_thread_tests EXCLUDE_FROM_ALL ${sources})
set(sanitized pinna_thread_tests)
foreach(part audio live engine api corpus server_logic)
  get_target_property(folder pinna_${part} SOURCE_DIR)
  get_target_property(files pinna_${part} SOURCES)
  list(FILTER files INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM files PREPEND ${folder}/)
  add_library(pinna_sanitized_${part} OBJECT EXCLUDE_FROM_ALL ${files})
  target_link_libraries(pinna_sanitized_${part} PRIVATE pinna_${part} PkgConfig::ffmpeg)
  target_link_libraries(pinna_thread_tests PRIVATE pinna_sanitized_${part})
  list(APPEND sanitized pinna_sanitized_${part})
endforeach()
foreach(target IN LISTS sanitized)
  target_compile_options(${target} PRIVATE -Og -g1 -fsanitize=thread)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
target_link_options(pinna_thread_tests PRIVATE -fsanitize=thread ${suppressions})
target_link_libraries(pinna_thread_tests PRIVATE pinna_test_support pinna_server_logic pinna_corpus)
