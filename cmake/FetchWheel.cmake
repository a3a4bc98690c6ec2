include_guard()

# Unpacks the members of a wheel from PyPI that match the patterns. `copy` is the variable that spares
# the network.
function(pinna_fetch_wheel name version hash folder copy)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  file(WRITE ${folder}/requirements.txt "${name}==${version} --hash=sha256:${hash}\n")
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -m pip download --quiet --disable-pip-version-check --no-deps
            --only-binary :all: --require-hashes -r ${folder}/requirements.txt --dest ${folder}
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "pip could not fetch ${name} ${version}. Without a network, set ${copy}, "
                        "as docs/building.md describes.")
  endif()
  file(GLOB wheel ${folder}/*.whl)
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder} PATTERNS ${ARGN})
endfunction()

function(pinna_check_weights file expected origin)
  file(SHA256 ${file} hash)
  if(NOT hash STREQUAL expected)
    message(FATAL_ERROR "${file} does not hold the weights of ${origin}.")
  endif()
endfunction()

function(pinna_install_weight_licences destination)
  file(GLOB licence ${PROJECT_BINARY_DIR}/silero-*/*.dist-info/licenses/*)
  install(FILES ${licence} DESTINATION ${destination}/silero-vad)
  file(GLOB licence ${PROJECT_BINARY_DIR}/resemblyzer-*/*.dist-info/LICENSE)
  install(FILES ${licence} DESTINATION ${destination}/resemblyzer)
endfunction()
