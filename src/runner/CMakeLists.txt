pinna_add_room(runner TORCH GLUE
  SOURCES budget.cpp ctc_family.cpp encoded.cpp late_time.cpp staged_runner.cpp voices.cpp
  ROOMS engine nn)
