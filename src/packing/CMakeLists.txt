pinna_add_module(packing SOURCES cache_folder.cpp cached_part.cpp checksum.cpp USES base kernels)
target_include_directories(pinna_packing SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
