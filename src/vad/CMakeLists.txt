include(${PROJECT_SOURCE_DIR}/cmake/SileroWeights.cmake)

pinna_add_module(vad SOURCES channel_router.cpp detector.cpp embedded_weights.cpp silero.cpp USES kernels)
target_compile_definitions(pinna_vad PRIVATE PINNA_SILERO_FILE="${PINNA_SILERO_FILE}")
