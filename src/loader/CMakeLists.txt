pinna_add_module(loader TORCH GLUE
  SOURCES backend.cpp c_api.cpp families.cpp layer_probes.cpp memory_needs.cpp
          placement.cpp self_test.cpp
  USES api models module)
