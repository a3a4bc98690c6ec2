# Another project's use of Pinna, for scripts/package-check.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES C CXX)

if(PINNA_URL)
  include(FetchContent)
  FetchContent_Declare(pinna GIT_REPOSITORY ${PINNA_URL} GIT_TAG ${PINNA_COMMIT})
  FetchContent_MakeAvailable(pinna)
else()
  find_package(pinna 0.1 CONFIG REQUIRED ${PINNA_COMPONENTS})
endif()

add_executable(plain transcribe_file.cpp)
target_link_libraries(plain PRIVATE pinna::pinna)

if(TARGET pinna::torch)
  find_package(spdlog CONFIG REQUIRED)
  add_executable(host host.cpp)
  target_link_libraries(host PRIVATE pinna::torch spdlog::spdlog)
endif()
