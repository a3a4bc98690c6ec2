add_executable(transcribe_file transcribe_file.cpp)
target_link_libraries(transcribe_file PRIVATE pinna::pinna)

add_executable(transcribe_in_c transcribe_in_c.c)
target_link_libraries(transcribe_in_c PRIVATE pinna::pinna)
set_target_properties(transcribe_in_c PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(frame_classifier frame_classifier.cpp)
target_link_libraries(frame_classifier PRIVATE pinna::torch)
target_compile_options(frame_classifier PRIVATE -O0)  # LibTorch does all its work.
