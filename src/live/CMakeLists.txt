pinna_add_module(live
  SOURCES agreement.cpp captioner.cpp diarizer.cpp languages.cpp stream.cpp
  USES audio speakers text vad)
