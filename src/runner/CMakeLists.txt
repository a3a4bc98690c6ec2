pinna_add_module(runner TORCH GLUE
  SOURCES budget.cpp ctc_family.cpp encoded.cpp late_time.cpp staged_runner.cpp voices.cpp
  USES inference nn)
