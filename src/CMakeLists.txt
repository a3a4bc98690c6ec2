foreach(module base audio hub text editing options kernels packing vad search speakers live inference
               windowing safeguards assembly encoded engine formats aligning manifest scoring api
               corpus)
  add_subdirectory(${module})
endforeach()

if(PINNA_BUILD_EXAMPLES AND PINNA_WITH_SERVER)
  add_subdirectory(server)
endif()

if(NOT PINNA_WITH_TORCH)
  return()
endif()
foreach(module device module nn runner models loader)
  add_subdirectory(${module})
endforeach()

get_property(modules GLOBAL PROPERTY PINNA_MODULES)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(pinna SHARED ${objects})
add_library(pinna::pinna ALIAS pinna)
# A program is linked without the library's own dependencies at hand.
target_link_options(pinna INTERFACE LINKER:--allow-shlib-undefined)
target_include_directories(pinna PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Hidden visibility alone would still export the templates of the standard library and of LibTorch.
target_link_options(pinna PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(pinna PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(pinna PUBLIC cxx_std_20)
target_link_libraries(pinna PRIVATE ${modules})

# For <pinna/torch.hpp>.
add_library(pinna_torch INTERFACE)
add_library(pinna::torch ALIAS pinna_torch)
target_link_libraries(pinna_torch INTERFACE pinna torch)
target_link_options(pinna_torch INTERFACE ${PINNA_RUNTIME_FIRST})

if(PINNA_BUILD_EXAMPLES)
  add_subdirectory(cli)
endif()
