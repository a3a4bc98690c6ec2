# A folder for each family. They are one module, so that LibTorch's headers are compiled once for all.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
pinna_add_module(models TORCH SOURCES ${sources} USES runner)

include(${PROJECT_SOURCE_DIR}/cmake/VoiceWeights.cmake)
target_compile_definitions(pinna_models PRIVATE PINNA_VOICE_FILE="${PINNA_VOICE_FILE}")
