# A tree that can be moved: it finds its own library by a relative path, and its dependencies there
# too or where the build found them.

# As a PATH, a relative one from the command line would be taken to start at the working folder.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Libraries, below the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pinna)

set_target_properties(pinna PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH "$ORIGIN;${CMAKE_BUILD_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pinna EXPORT pinna INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/pinna TYPE INCLUDE)
install(EXPORT pinna NAMESPACE pinna:: FILE pinnaTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pinnaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/pinnaConfig.cmake.in pinnaConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pinnaConfig.cmake ${PROJECT_BINARY_DIR}/pinnaConfigVersion.cmake
  DESTINATION ${package_folder})
if(CMAKE_BUILD_RPATH)
  configure_file(cmake/pinnaBuildPaths.cmake.in pinnaBuildPaths.cmake @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pinnaBuildPaths.cmake DESTINATION ${package_folder})
endif()

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REPLACE " " "\\ " build_paths "${CMAKE_BUILD_RPATH}")
list(TRANSFORM build_paths REPLACE ".+" "-L\\0 -Wl,-rpath,\\0")
list(JOIN build_paths " " build_paths)
configure_file(cmake/pinna.pc.in pinna.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pinna.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET pinna_cli)
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(pinna_cli PROPERTIES
    INSTALL_RPATH "$ORIGIN/${to_library};${CMAKE_BUILD_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS pinna_cli)
  install(FILES src/cli/completion.bash RENAME pinna
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

file(STRINGS scripts/packages/build.txt runtime
  REGEX "^(libtorch|ffmpeg|libcurl|openssl|libhwy|libutf8proc|icu|yaml-cpp|zlib|spdlog) ")
list(JOIN runtime "\n" runtime)
file(WRITE ${PROJECT_BINARY_DIR}/dependencies.txt "${runtime}\n")
install(FILES examples/sample.mp3 examples/sample.txt ${PROJECT_BINARY_DIR}/dependencies.txt
  DESTINATION ${CMAKE_INSTALL_DATADIR}/pinna)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
pinna_install_weight_licences(${CMAKE_INSTALL_DOCDIR}/licenses)
# conda keeps a package's notice outside the environment, where its record points.
foreach(package cli11 fmt libboost-headers libhwy nlohmann_json spdlog xxhash)
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /conda-meta/${package}-[0-9]*.json OUTPUT_VARIABLE records)
  file(GLOB records ${records})
  foreach(record IN LISTS records)
    file(READ ${record} record)
    string(JSON folder ERROR_VARIABLE unknown GET "${record}" extracted_package_dir)
    install(DIRECTORY ${folder}/info/licenses/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/${package}
      OPTIONAL)
  endforeach()
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/ForgetBuildPaths.cmake)
set(CPACK_PACKAGE_FILE_NAME pinna-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
