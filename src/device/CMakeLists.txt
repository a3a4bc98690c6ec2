pinna_add_module(device TORCH
  SOURCES device.cpp device_scope.cpp errors.cpp event.cpp gpu_support.cpp graph.cpp
          memory.cpp nvml.cpp scoped.cpp thread_stream.cpp threads.cpp
  USES base)
# The flag, because CMake cannot find the library of a compiler whose path has a space.
target_link_libraries(pinna_device PRIVATE ${OpenMP_CXX_FLAGS} ${CMAKE_DL_LIBS})

if(TARGET torch_cuda)
  target_sources(pinna_device PRIVATE cuda.cpp cuda_graph.cpp)
  target_link_libraries(pinna_device PRIVATE CUDA::cudart)
else()
  target_sources(pinna_device PRIVATE no_cuda.cpp)
endif()
