pinna_add_module(formats GLUE
  SOURCES cues.cpp formats.cpp json.cpp lines.cpp live.cpp subtitles.cpp tables.cpp
          timed_words.cpp
  USES text)
