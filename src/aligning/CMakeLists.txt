pinna_add_module(aligning
  SOURCES align.cpp alignment.cpp correction.cpp forcer.cpp labels.cpp marks.cpp matching.cpp
          owners.cpp placing.cpp read_plain.cpp read_subtitles.cpp script.cpp segments.cpp tokens.cpp
          turns.cpp wraps.cpp
  USES assembly formats)
