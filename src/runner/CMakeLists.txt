pinna_add_room(runner TORCH
  SOURCES budget.cpp ctc_decoder.cpp ctc_family.cpp encoded.cpp rescorer.cpp staged_runner.cpp
  ROOMS engine nn)
