# A module is one folder of src/ and one static library, pinna_<name>.

# Fails if `target` is LibTorch or links it, however indirectly.
function(pinna_forbid_torch module target)
  if(target MATCHES "^(torch|c10)|/lib(torch|c10)")
    message(FATAL_ERROR "${module} must stay free of LibTorch, but links ${target}")
  endif()
  if(TARGET ${target})
    get_target_property(linked ${target} INTERFACE_LINK_LIBRARIES)
    if(linked)
      foreach(library IN LISTS linked)
        string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library "${library}")
        pinna_forbid_torch(${module} "${library}")
      endforeach()
    endif()
  endif()
endfunction()

# Has the build fail if a file of the current folder includes one of a module that it may not use.
function(pinna_check_includes name modules torch)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  add_custom_command(OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DMODULES=${modules}" -DTORCH=${torch}
            -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${script} COMMENT "Checking the includes of ${name}" VERBATIM)
  target_sources(pinna_${name} PRIVATE includes.checked)
endfunction()

# For code that no profile shows. It builds in about half the time of -O3.
function(pinna_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()

# pinna_add_module(name [TORCH] [GLUE] SOURCES file... [USES module...] [LIBRARIES target...])
# USES must exist already, so dependencies run one way. A GLUE module is optimised lightly.
function(pinna_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "TORCH;GLUE" "" "SOURCES;USES;LIBRARIES")
  set(target pinna_${name})
  add_library(${target} STATIC ${module_SOURCES})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  set(reach ${name})
  foreach(other IN LISTS module_USES)
    if(NOT TARGET pinna_${other})
      message(FATAL_ERROR "${name} may only depend on modules added before it, not on ${other}")
    endif()
    target_link_libraries(${target} PUBLIC pinna_${other})
    get_target_property(further pinna_${other} PINNA_REACH)
    list(APPEND reach ${further})
  endforeach()
  list(REMOVE_DUPLICATES reach)
  set_target_properties(${target} PROPERTIES PINNA_REACH "${reach}")
  pinna_check_includes(${name} "${reach}" ${module_TORCH})
  if(module_GLUE)
    pinna_optimise_lightly(${target})
  endif()
  target_link_libraries(${target} PUBLIC ${module_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY PINNA_MODULES ${target})

  if(module_TORCH)
    target_link_libraries(${target} PUBLIC torch)
  else()
    set_property(GLOBAL APPEND PROPERTY PINNA_TORCH_FREE_MODULES ${target})
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL pinna_forbid_torch ${target} ${target})")
  endif()
endfunction()
