# Sets PINNA_VOICE_FILE to the weights of Resemblyzer's voice encoder (Resemble AI, Apache-2.0).
include(${CMAKE_CURRENT_LIST_DIR}/FetchWheel.cmake)
set(PINNA_VOICE_WEIGHTS "" CACHE FILEPATH
  "A copy of another build's resemblyzer.safetensors, for a build without a network")

block(PROPAGATE PINNA_VOICE_FILE)
  set(version 0.1.4)
  set(wheel_hash 8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f)
  set(weights_hash 8d19cb6164b4c1683bc39991576bad317ec913a1d422f1dffd26320932c0d0e4)
  set(folder ${PROJECT_BINARY_DIR}/resemblyzer-${version})
  set(member resemblyzer/pretrained.pt)
  set(PINNA_VOICE_FILE ${folder}/resemblyzer.safetensors)

  if(PINNA_VOICE_WEIGHTS)
    set(PINNA_VOICE_FILE ${PINNA_VOICE_WEIGHTS})
  elseif(NOT EXISTS ${PINNA_VOICE_FILE})
    pinna_fetch_wheel(Resemblyzer ${version} ${wheel_hash} ${folder} PINNA_VOICE_WEIGHTS
      ${member} *.dist-info/LICENSE)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    execute_process(
      COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/extract_voice_weights.py
              ${folder}/${member} ${PINNA_VOICE_FILE}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()

  pinna_check_weights(${PINNA_VOICE_FILE} ${weights_hash} "Resemblyzer ${version}")
endblock()
