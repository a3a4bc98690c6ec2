pinna_add_room(search
  SOURCES alignment.cpp ctc_greedy.cpp hotwords.cpp whisper_beam.cpp whisper_grammar.cpp
          whisper_loops.cpp whisper_search.cpp whisper_segments.cpp
  ROOMS text)
