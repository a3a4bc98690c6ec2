pinna_add_module(safeguards
  SOURCES invented.cpp missed_speech.cpp review.cpp
  USES windowing)
