pinna_add_module(formats GLUE
  SOURCES formats.cpp json.cpp live.cpp markdown.cpp read_json.cpp tables.cpp
          cues.cpp faults.cpp lines.cpp subtitles.cpp timed_words.cpp
  USES editing text)
