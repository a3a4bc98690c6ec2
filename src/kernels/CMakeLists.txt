pinna_add_module(kernels
  SOURCES attention.cpp cpu.cpp depthwise.cpp layer_norm.cpp linear_float.cpp linear_packed.cpp
          linear_short.cpp lstm.cpp nibbles.cpp quantized_cache.cpp relative_attention.cpp
          rotary.cpp spectrum.cpp thread_pool.cpp top_k.cpp
  USES base)
target_link_libraries(pinna_kernels PRIVATE hwy::hwy Threads::Threads)
# A sum must round the same way whichever tile it falls in, so the compiler may fuse nothing.
target_compile_options(pinna_kernels PRIVATE -ffp-contract=off)
# Highway includes each kernel's file again for every instruction set.
set_target_properties(pinna_kernels PROPERTIES UNITY_BUILD OFF)
