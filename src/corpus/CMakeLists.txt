pinna_add_room(corpus
  SOURCES arrangement.cpp job.cpp merge.cpp result_index.cpp result_line.cpp run.cpp settings.cpp
          shards.cpp slices.cpp state_folder.cpp survey.cpp
  ROOMS engine formats manifest)
