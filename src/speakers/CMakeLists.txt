pinna_add_room(speakers
  SOURCES clips.cpp clustering.cpp groups.cpp labels.cpp turns.cpp wishes.cpp
  ROOMS audio search)
