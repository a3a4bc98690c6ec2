pinna_add_room(formats
  SOURCES cues.cpp formats.cpp json.cpp lines.cpp subtitles.cpp tables.cpp timed_words.cpp
  ROOMS text)
