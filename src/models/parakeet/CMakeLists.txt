pinna_add_room(parakeet TORCH
  SOURCES config.cpp conformer_layer.cpp encoder.cpp front_end.cpp parakeet.cpp predictor.cpp
          tdt_decoder.cpp
  ROOMS runner)
