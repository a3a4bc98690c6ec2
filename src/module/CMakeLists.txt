pinna_add_module(module TORCH GLUE
  SOURCES batch_loop.cpp batched_module.cpp collation.cpp errors.cpp exported.cpp module_file.cpp
          place.cpp torchscript.cpp
  USES device hub options)
