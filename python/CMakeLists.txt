find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(pinna_python NB_SUPPRESS_WARNINGS
  binding/hub.cpp binding/module.cpp binding/options.cpp binding/results.cpp binding/transcriber.cpp)
target_link_libraries(pinna_python PRIVATE pinna::pinna)
target_compile_options(nanobind-static PRIVATE -w)
pinna_optimise_lightly(nanobind-static)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The package also works from the build folder, for the tests.
set(package ${CMAKE_CURRENT_BINARY_DIR}/pinna)
set_target_properties(pinna_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
if(TARGET pinna_command)
  nanobind_add_module(pinna_python_command NB_SUPPRESS_WARNINGS binding/command.cpp)
  target_link_libraries(pinna_python_command PRIVATE pinna_command)
  set_target_properties(pinna_python_command PROPERTIES
    OUTPUT_NAME _command LIBRARY_OUTPUT_DIRECTORY ${package})
  add_dependencies(pinna_python pinna_python_command)
endif()
if(NOT PINNA_TORCH_VERSION)
  set(PINNA_TORCH_VERSION ${Torch_VERSION})
endif()
configure_file(build_facts.py.in ${package}/_build_facts.py)
add_executable(pinna_write_option_types write_option_types.cpp)
target_link_libraries(pinna_write_option_types PRIVATE pinna_options)
pinna_optimise_lightly(pinna_write_option_types)
# It runs where it is built, and needs none of the libraries that the wheel finds at import.
target_link_options(pinna_write_option_types PRIVATE LINKER:--as-needed)
set_target_properties(pinna_write_option_types PROPERTIES BUILD_WITH_INSTALL_RPATH OFF)
add_custom_command(OUTPUT ${package}/_option_types.py
  COMMAND pinna_write_option_types ${package}/_option_types.py DEPENDS pinna_write_option_types)
add_custom_target(pinna_option_types DEPENDS ${package}/_option_types.py)
add_dependencies(pinna_python pinna_option_types)
file(GLOB modules CONFIGURE_DEPENDS pinna/*.py pinna/*.pyi)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS pinna pinna_python pinna_python_command LIBRARY DESTINATION pinna)
  install(FILES ${package}/_build_facts.py ${package}/_option_types.py DESTINATION pinna)
  install(FILES ../src/cli/completion.bash RENAME pinna
    DESTINATION ${SKBUILD_DATA_DIR}/share/bash-completion/completions)
  pinna_install_weight_licences(pinna/licenses)
  file(GLOB licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
  install(FILES ${licence} DESTINATION pinna/licenses/nanobind)
endif()
