# In place of cmake/Dependencies.cmake when pip builds. LibTorch and FFmpeg are those of the torch
# and av packages; the small libraries travel in the wheel.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
set(prefix ${PROJECT_BINARY_DIR}/inputs)
execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/wheel_inputs.py ${prefix}
  COMMAND_ERROR_IS_FATAL ANY)
include(${prefix}/inputs.cmake)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN)

# pinna_import(target INCLUDE folder... [FILES pattern...])
function(pinna_import target)
  cmake_parse_arguments(PARSE_ARGV 1 import "" "" "INCLUDE;FILES")
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${import_INCLUDE})
  foreach(pattern IN LISTS import_FILES)
    file(GLOB library ${pattern})
    if(NOT library)
      message(FATAL_ERROR "There is no ${pattern}")
    endif()
    target_link_libraries(${target} INTERFACE ${library})
  endforeach()
endfunction()

function(pinna_bundle target soname)
  pinna_import(${target} INCLUDE ${prefix}/include FILES ${prefix}/lib/${soname})
  file(REAL_PATH ${prefix}/lib/${soname} library)
  install(FILES ${library} DESTINATION pinna RENAME ${soname})
endfunction()

pinna_import(nlohmann_json::nlohmann_json INCLUDE ${prefix}/include)
pinna_import(CLI11::CLI11 INCLUDE ${prefix}/include)
pinna_import(pinna_boost INCLUDE ${prefix}/include)
set(XXHASH_INCLUDE_DIR ${prefix}/include)
pinna_import(spdlog::spdlog INCLUDE ${prefix}/include)
target_compile_definitions(spdlog::spdlog INTERFACE SPDLOG_FMT_EXTERNAL FMT_HEADER_ONLY)
pinna_bundle(hwy::hwy libhwy.so.1)
target_compile_definitions(hwy::hwy INTERFACE HWY_SHARED_DEFINE)
pinna_bundle(pinna_utf8proc libutf8proc.so.3)
pinna_bundle(ICU::data libicudata.so.73)
pinna_bundle(ICU::uc libicuuc.so.73)
pinna_bundle(ICU::i18n libicui18n.so.73)
pinna_bundle(yaml-cpp::yaml-cpp libyaml-cpp.so.0.8)
pinna_bundle(ZLIB::ZLIB libz.so.1)
install(DIRECTORY ${prefix}/licenses DESTINATION pinna)

set(ffmpeg libavutil-*.so.60.* libswresample-*.so.6.* libavcodec-*.so.62.* libavformat-*.so.62.*)
list(TRANSFORM ffmpeg PREPEND ${PINNA_FFMPEG_DIR}/)
pinna_import(PkgConfig::ffmpeg INCLUDE ${prefix}/include FILES ${ffmpeg})
file(GLOB PINNA_FFMPEG_FILES RELATIVE ${PINNA_FFMPEG_DIR} ${ffmpeg})

# LibTorch's own CMake files would ask for a whole CUDA toolkit.
set(lib ${PINNA_TORCH_DIR}/lib)
pinna_import(torch INCLUDE ${PINNA_TORCH_DIR}/include ${PINNA_TORCH_DIR}/include/torch/csrc/api/include
  FILES ${lib}/libtorch_cpu.so ${lib}/libc10.so)
if(EXISTS ${lib}/libtorch_cuda.so)
  # The CUDA runtime is not linked: it is the one that torch has loaded.
  pinna_import(torch_cuda INCLUDE ${prefix}/targets/x86_64-linux/include
    FILES ${lib}/libtorch_cuda.so ${lib}/libc10_cuda.so)
  target_link_libraries(torch INTERFACE torch_cuda)
  add_library(CUDA::cudart INTERFACE IMPORTED)
endif()
