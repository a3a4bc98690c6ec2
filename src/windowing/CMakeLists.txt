pinna_add_module(windowing
  SOURCES excerpt.cpp pauses.cpp planner.cpp speech_gate.cpp track_cutter.cpp track_detector.cpp
  USES inference vad)
