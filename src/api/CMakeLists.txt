pinna_add_room(api TORCH
  SOURCES batched_module.cpp encoded_labels.cpp families.cpp job.cpp models.cpp settings.cpp
          sweep.cpp transcribe_options.cpp transcriber.cpp
  ROOMS gpt2 parakeet sensevoice wav2vec2 whisper)
