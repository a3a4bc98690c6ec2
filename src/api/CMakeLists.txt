pinna_add_module(api GLUE
  SOURCES core.cpp detection.cpp encoded_labels.cpp job.cpp job_sequence.cpp
          live_stream.cpp sample_stream.cpp sweep.cpp transcriber.cpp
  USES aligning engine live scoring)
