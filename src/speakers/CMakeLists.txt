pinna_add_module(speakers
  SOURCES clips.cpp clustering.cpp diarize.cpp distinctness.cpp groups.cpp labels.cpp names.cpp
          options.cpp partition.cpp repeats.cpp roster.cpp turns.cpp
  USES audio search)
