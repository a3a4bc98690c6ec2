# A folder for each family. They are one room, so that LibTorch's headers are compiled once for all.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
pinna_add_room(models TORCH SOURCES ${sources} ROOMS runner)

include(${PROJECT_SOURCE_DIR}/cmake/VoiceWeights.cmake)
target_compile_definitions(pinna_models PRIVATE PINNA_VOICE_FILE="${PINNA_VOICE_FILE}")
