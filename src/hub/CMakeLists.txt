set(sources adapter.cpp cache.cpp checkpoint.cpp download.cpp listing.cpp model_folder.cpp names.cpp
            pickle.cpp remote.cpp resolve.cpp safetensors.cpp settings.cpp torch_file.cpp
            zip_index.cpp)
if(PINNA_WITH_CURL)
  pinna_add_module(hub GLUE SOURCES ${sources} checksum.cpp http.cpp http_remote.cpp USES base)
  target_link_libraries(pinna_hub PRIVATE CURL::libcurl OpenSSL::Crypto)
else()
  pinna_add_module(hub GLUE SOURCES ${sources} no_http.cpp USES base)
endif()
