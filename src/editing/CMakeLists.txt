pinna_add_module(editing
  SOURCES retime.cpp
  USES text)
