pinna_add_module(inference
  SOURCES capabilities.cpp window_options.cpp
  USES hub options speakers)
