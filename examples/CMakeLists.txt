add_subdirectory(server)
add_subdirectory(cli)

add_executable(transcribe_file transcribe_file.cpp)
target_link_libraries(transcribe_file PRIVATE pinna::pinna)

add_executable(frame_classifier frame_classifier.cpp)
target_link_libraries(frame_classifier PRIVATE pinna::torch)
