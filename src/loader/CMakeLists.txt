pinna_add_room(loader TORCH GLUE
  SOURCES backend.cpp c_api.cpp families.cpp layer_probes.cpp placement.cpp
          self_test.cpp
  ROOMS api models module)
