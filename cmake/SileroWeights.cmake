# Sets PINNA_SILERO_FILE to the voice activity detector's weights (Silero Team, MIT licence).

include(${CMAKE_CURRENT_LIST_DIR}/FetchWheel.cmake)
set(PINNA_SILERO_WEIGHTS "" CACHE FILEPATH
  "A copy of silero_vad_16k.safetensors, for a build without a network")

block(PROPAGATE PINNA_SILERO_FILE)
  set(version 6.3)
  set(wheel_hash 4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90)
  set(weights_hash 64cf7fecff23d5f1c4053940a94290b21959efae78b32b6e535f69758591797d)
  set(folder ${PROJECT_BINARY_DIR}/silero-${version})
  set(member silero_vad/data/silero_vad_16k.safetensors)

  set(PINNA_SILERO_FILE ${folder}/${member})
  if(PINNA_SILERO_WEIGHTS)
    set(PINNA_SILERO_FILE ${PINNA_SILERO_WEIGHTS})
  elseif(NOT EXISTS ${PINNA_SILERO_FILE})
    pinna_fetch_wheel(silero-vad ${version} ${wheel_hash} ${folder} PINNA_SILERO_WEIGHTS
      ${member} *.dist-info/licenses/*)
  endif()

  pinna_check_weights(${PINNA_SILERO_FILE} ${weights_hash} "silero-vad ${version}")
endblock()
