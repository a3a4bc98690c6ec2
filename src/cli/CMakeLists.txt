# The Python package links it too.
add_library(pinna_command STATIC
  align.cpp arguments.cpp batch.cpp command.cpp config_file.cpp console.cpp corpus_options.cpp
  detect.cpp devices.cpp encode.cpp inputs.cpp interrupt.cpp job_loop.cpp live.cpp models.cpp
  options.cpp output.cpp output_file.cpp output_names.cpp row_subtitles.cpp run_progress.cpp
  serve.cpp slips.cpp speakers.cpp sweep.cpp transcribe.cpp)
target_link_libraries(pinna_command PUBLIC pinna_server PRIVATE CLI11::CLI11)
if(TARGET SDL3::SDL3)
  target_sources(pinna_command PRIVATE microphone.cpp)
  target_link_libraries(pinna_command PRIVATE SDL3::SDL3)
else()
  target_sources(pinna_command PRIVATE no_microphone.cpp)
endif()
pinna_optimise_lightly(pinna_command)

add_executable(pinna_cli main.cpp)
set_target_properties(pinna_cli PROPERTIES OUTPUT_NAME pinna)
target_link_libraries(pinna_cli PRIVATE pinna_command)
