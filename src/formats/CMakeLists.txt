pinna_add_module(formats
  SOURCES formats.cpp json.cpp live.cpp markdown.cpp read_json.cpp tables.cpp
          breaks.cpp cue_times.cpp cues.cpp faults.cpp lines.cpp subtitles.cpp timed_words.cpp
          voices.cpp
  USES assembly audio editing text)
