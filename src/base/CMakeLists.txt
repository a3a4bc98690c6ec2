pinna_add_module(base
  SOURCES batch_limit.cpp error.cpp file.cpp host.cpp json_file.cpp line_reader.cpp log.cpp
          messages.cpp options.cpp recovery.cpp version.cpp yaml.cpp
  LIBRARIES nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_link_libraries(pinna_base PRIVATE spdlog::spdlog Threads::Threads yaml-cpp::yaml-cpp)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS PINNA_VERSION="${PROJECT_VERSION}")
