# All but HTTP. It links no Pinna itself, so that the tests can give it a fake model.
add_library(pinna_server_logic STATIC
  admission.cpp api_key.cpp connections.cpp exchange.cpp live_session.cpp metrics.cpp
  openai_json.cpp origin.cpp parameters.cpp realtime.cpp realtime_settings.cpp refusal.cpp
  spool.cpp wholeness.cpp)
target_include_directories(pinna_server_logic PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(pinna_server_logic PUBLIC nlohmann_json::nlohmann_json PRIVATE ZLIB::ZLIB)
pinna_optimise_lightly(pinna_server_logic)
if(NOT PINNA_WITH_TORCH)
  return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(READ page.html page)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

add_library(pinna_server STATIC
  http_server.cpp listener.cpp realtime_socket.cpp server.cpp upload.cpp wyoming.cpp)
target_include_directories(pinna_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The header alone: its CMake target would add TLS and compression, which the server does not use.
target_include_directories(pinna_server SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
target_compile_definitions(pinna_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=512)
target_link_libraries(pinna_server PUBLIC pinna_server_logic pinna::pinna PRIVATE Threads::Threads)
pinna_optimise_lightly(pinna_server)
