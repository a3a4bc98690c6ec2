pinna_add_room(nn TORCH
  SOURCES attention.cpp context.cpp embedding.cpp layer_norm.cpp linear.cpp matrix.cpp
          packed_cache.cpp replays.cpp select.cpp step_plan.cpp tensor_cache.cpp weights.cpp
  ROOMS device hub kernels search)
