pinna_add_module(encoded
  SOURCES encoded_file.cpp
  USES assembly)
