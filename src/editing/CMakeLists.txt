pinna_add_module(editing
  SOURCES closed_gaps.cpp fillers.cpp house_style.cpp reassign.cpp retime.cpp spellings.cpp
  USES text)
