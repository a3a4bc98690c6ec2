pinna_add_module(assembly
  SOURCES assembler.cpp joins.cpp segments.cpp sentences.cpp spelling.cpp window_transcript.cpp
  USES windowing)
