pinna_add_room(search
  SOURCES alignment.cpp alphabet.cpp arpa.cpp ctc_beam.cpp ctc_greedy.cpp hotwords.cpp
          ngram_model.cpp readings.cpp whisper_beam.cpp whisper_grammar.cpp whisper_loops.cpp
          whisper_search.cpp whisper_segments.cpp word_scorer.cpp
  ROOMS text)
