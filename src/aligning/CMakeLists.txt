pinna_add_module(aligning
  SOURCES align.cpp alignment.cpp correction.cpp forcer.cpp labels.cpp marks.cpp matching.cpp
          moves.cpp owners.cpp placing.cpp read_plain.cpp read_subtitles.cpp room.cpp script.cpp
          segments.cpp tokens.cpp turns.cpp wraps.cpp
  USES assembly formats)
