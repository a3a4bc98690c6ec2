pinna_add_room(packing SOURCES cache_folder.cpp cached_part.cpp checksum.cpp ROOMS base kernels)
target_include_directories(pinna_packing SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
