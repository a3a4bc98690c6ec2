pinna_add_room(whisper TORCH
  SOURCES config.cpp decoder.cpp decoder_network.cpp encoder.cpp features.cpp steering.cpp
          whisper.cpp word_times.cpp
  ROOMS runner)
