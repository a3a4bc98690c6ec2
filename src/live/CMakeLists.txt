pinna_add_module(live
  SOURCES agreement.cpp captioner.cpp languages.cpp stream.cpp
  USES audio text vad)
