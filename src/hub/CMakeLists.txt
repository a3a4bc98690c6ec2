set(sources cache.cpp checkpoint.cpp listing.cpp names.cpp pickle.cpp resolve.cpp safetensors.cpp
            settings.cpp torch_file.cpp zip_index.cpp)
if(PINNA_WITH_CURL)
  pinna_add_room(hub GLUE SOURCES ${sources} checksum.cpp download.cpp http.cpp ROOMS base)
  target_link_libraries(pinna_hub PRIVATE CURL::libcurl OpenSSL::Crypto)
else()
  pinna_add_room(hub GLUE SOURCES ${sources} no_download.cpp ROOMS base)
endif()
