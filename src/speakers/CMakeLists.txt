pinna_add_module(speakers
  SOURCES clips.cpp clustering.cpp groups.cpp labels.cpp turns.cpp options.cpp
  USES audio search)
