find_package(httplib CONFIG REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(READ page.html page)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

add_library(pinna_server STATIC
  admission.cpp exchange.cpp metrics.cpp openai_json.cpp parameters.cpp refusal.cpp server.cpp
  upload.cpp)
target_include_directories(pinna_server PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The header alone: its CMake target would add TLS and compression, which the server does not use.
target_include_directories(pinna_server SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
target_compile_definitions(pinna_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=512)
target_link_libraries(pinna_server
  PUBLIC pinna::pinna PRIVATE nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
