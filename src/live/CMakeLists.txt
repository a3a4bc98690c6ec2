pinna_add_room(live
  SOURCES agreement.cpp captioner.cpp languages.cpp stream.cpp
  ROOMS audio text vad)
