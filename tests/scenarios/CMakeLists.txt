# The command, the server and the Python package on tiny random models, and the files of releases.

# No test may reach the network or the user's cache, even where a model's folder has gone.
set(offline HF_HUB_OFFLINE=1 HF_HUB_CACHE=${CMAKE_CURRENT_BINARY_DIR}/no_cache)
if(NOT PINNA_TEST_PYTHON)
  return()
endif()
set(parts)
set(environment ${offline} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 OPENBLAS_NUM_THREADS=1)
if(PINNA_BUILD_EXAMPLES)
  list(APPEND parts encoded_files corpus_jobs command server)
  list(APPEND environment PINNA_COMMAND=$<TARGET_FILE:pinna_cli>)
endif()
if(PINNA_BUILD_PYTHON)
  list(APPEND parts python)
  list(APPEND environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
foreach(part IN LISTS parts)
  add_test(NAME Scenarios.${part}
    COMMAND ${PINNA_TEST_PYTHON} -m pytest -q -p no:cacheprovider
            --basetemp=${CMAKE_CURRENT_BINARY_DIR}/scratch_${part}
            ${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py)
  set_tests_properties(Scenarios.${part} PROPERTIES ENVIRONMENT "${environment}" COST 50)
endforeach()
