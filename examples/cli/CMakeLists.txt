find_package(CLI11 2.6 CONFIG REQUIRED)

add_executable(pinna_cli
  align.cpp arguments.cpp batch.cpp config_file.cpp console.cpp corpus_options.cpp detect.cpp
  devices.cpp encode.cpp inputs.cpp interrupt.cpp job_loop.cpp live.cpp main.cpp models.cpp
  options.cpp output.cpp output_names.cpp run_progress.cpp serve.cpp slips.cpp speakers.cpp
  sweep.cpp transcribe.cpp)
set_target_properties(pinna_cli PROPERTIES OUTPUT_NAME pinna)
target_link_libraries(pinna_cli PRIVATE pinna_server CLI11::CLI11 nlohmann_json::nlohmann_json)
find_package(SDL3 CONFIG QUIET)
if(SDL3_FOUND)
  target_sources(pinna_cli PRIVATE microphone.cpp)
  target_link_libraries(pinna_cli PRIVATE SDL3::SDL3)
else()
  target_sources(pinna_cli PRIVATE no_microphone.cpp)
endif()
pinna_optimise_lightly(pinna_cli)
