find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(pinna_python NB_SUPPRESS_WARNINGS
  binding/module.cpp binding/options.cpp binding/results.cpp binding/transcriber.cpp)
target_link_libraries(pinna_python PRIVATE pinna::pinna)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The package also works from the build folder, for the tests.
set(package ${CMAKE_CURRENT_BINARY_DIR}/pinna)
set_target_properties(pinna_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
if(NOT PINNA_TORCH_VERSION)
  set(PINNA_TORCH_VERSION ${Torch_VERSION})
endif()
configure_file(build_facts.py.in ${package}/_build_facts.py)
file(GLOB modules CONFIGURE_DEPENDS pinna/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS pinna pinna_python LIBRARY DESTINATION pinna)
  install(FILES ${package}/_build_facts.py DESTINATION pinna)
  file(GLOB licence ${PROJECT_BINARY_DIR}/silero-*/*.dist-info/licenses/*)
  install(FILES ${licence} DESTINATION pinna/licenses/silero-vad)
  file(GLOB licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
  install(FILES ${licence} DESTINATION pinna/licenses/nanobind)
endif()
