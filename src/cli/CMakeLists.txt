# The Python package links it too.
add_library(pinna_command STATIC
  align.cpp batch.cpp command.cpp config_file.cpp console.cpp convert.cpp detect.cpp devices.cpp encode.cpp
  engine_arguments.cpp eval.cpp inputs.cpp interrupt.cpp job_loop.cpp live.cpp models.cpp options.cpp
  output.cpp output_arguments.cpp output_file.cpp output_names.cpp row_subtitles.cpp
  run_progress.cpp slips.cpp sweep.cpp transcribe.cpp)
target_include_directories(pinna_command PUBLIC ..)
target_link_libraries(pinna_command PUBLIC pinna::pinna PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
pinna_check_includes(command "cli;server" OFF)
if(PINNA_WITH_SERVER)
  target_sources(pinna_command PRIVATE serve.cpp serve_models.cpp)
  target_link_libraries(pinna_command PRIVATE pinna_server)
else()
  target_sources(pinna_command PRIVATE no_serve.cpp)
endif()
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
