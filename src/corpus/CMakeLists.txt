pinna_add_module(corpus GLUE
  SOURCES arrangement.cpp audio_checksums.cpp batch.cpp freshness.cpp job.cpp merge.cpp plans.cpp
          result_index.cpp result_line.cpp resume_log.cpp run.cpp settings.cpp shards.cpp slices.cpp
          state_folder.cpp row_counter.cpp unused_times.cpp wrapping_reader.cpp
  USES api)
