include(page/page.cmake)

# The protocols, without sockets. Neither library links Pinna, so the tests can use a fake model.
add_library(pinna_server_logic STATIC
  admission.cpp api_key.cpp base64.cpp completeness.cpp conversion.cpp fields.cpp file_job.cpp
  http_error.cpp json.cpp live_session.cpp metrics.cpp model_pool.cpp multipart.cpp openai_json.cpp
  origin.cpp parameters.cpp realtime.cpp realtime_settings.cpp rendering.cpp routes.cpp
  served_models.cpp spool.cpp task_thread.cpp upload.cpp wyoming.cpp)
target_include_directories(pinna_server_logic
  PUBLIC .. ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pinna_server_logic
  PUBLIC nlohmann_json::nlohmann_json pinna_boost PRIVATE ZLIB::ZLIB)
pinna_optimise_lightly(pinna_server_logic)
pinna_check_includes(server_logic server OFF)

add_library(pinna_server STATIC
  net/connection.cpp net/connections.cpp net/http.cpp net/listener.cpp net/live.cpp server.cpp)
target_link_libraries(pinna_server PUBLIC pinna_server_logic PRIVATE Threads::Threads)
pinna_optimise_lightly(pinna_server)
# GCC warns that its thread sanitizer ignores Asio's fences.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_FLAGS_DEBUG MATCHES sanitize=thread)
  target_compile_options(pinna_server PRIVATE -Wno-tsan)
endif()
