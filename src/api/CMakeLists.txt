pinna_add_room(api TORCH
  SOURCES batched_module.cpp families.cpp job.cpp settings.cpp transcribe_options.cpp
          transcriber.cpp
  ROOMS whisper wav2vec2)
