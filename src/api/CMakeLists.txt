pinna_add_room(api TORCH
  SOURCES batch.cpp batched_module.cpp encoded_labels.cpp families.cpp job.cpp models.cpp
          settings.cpp sweep.cpp transcribe_options.cpp transcriber.cpp
  ROOMS corpus scoring gpt2 parakeet sensevoice wav2vec2 whisper)
