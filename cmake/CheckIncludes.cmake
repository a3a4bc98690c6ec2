# cmake -DFOLDER=src/engine -DMODULES="engine;audio;base" -DTORCH=OFF -P CheckIncludes.cmake
# Linking alone would not notice a header that is used without its library.

cmake_minimum_required(VERSION 3.25)
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^ *# *include *[<\"]")
  foreach(line IN LISTS lines)
    if(NOT TORCH AND line MATCHES "[<\"](ATen/|c10/|torch/|pinna/torch.hpp)")
      message(SEND_ERROR "${file} must stay free of LibTorch, but has ${line}")
    elseif(line MATCHES "\"([^/\"]+)/" AND NOT CMAKE_MATCH_1 IN_LIST MODULES
           AND NOT CMAKE_MATCH_1 STREQUAL "pinna")
      message(SEND_ERROR "${file} may not use the module ${CMAKE_MATCH_1}, but has ${line}")
    endif()
  endforeach()
  # A family is written once, for every device. nn chooses the kernels, and runner the batching.
  if(FOLDER MATCHES "/models$")
    file(STRINGS ${file} lines REGEX "is_accelerated|is_cpu|is_cuda|cpu\\(\\)")
    if(lines)
      message(SEND_ERROR "${file} must not ask what device it is on, but has ${lines}")
    endif()
  endif()
endforeach()
