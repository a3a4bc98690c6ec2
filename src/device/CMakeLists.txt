pinna_add_room(device TORCH
  SOURCES device.cpp device_scope.cpp errors.cpp graph.cpp memory.cpp scoped.cpp threads.cpp
  ROOMS base)
target_link_libraries(pinna_device PRIVATE $<LINK_ONLY:OpenMP::OpenMP_CXX>)

if(TARGET torch_cuda)
  target_sources(pinna_device PRIVATE cuda.cpp cuda_graph.cpp)
  target_link_libraries(pinna_device PRIVATE pinna_cuda_runtime ${CMAKE_DL_LIBS})
else()
  target_sources(pinna_device PRIVATE no_cuda.cpp)
endif()
