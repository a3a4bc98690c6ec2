pinna_add_module(nn TORCH
  SOURCES attention.cpp context.cpp depthwise.cpp embedding.cpp frame_scores.cpp layer_norm.cpp
          linear.cpp lm_head.cpp low_rank.cpp lstm.cpp mask.cpp matrix.cpp mel_spectrum.cpp
          packed_cache.cpp padding.cpp per_sequence_linear.cpp product.cpp relative_attention.cpp
          replays.cpp rotary.cpp select.cpp selection.cpp tensor_cache.cpp thinning.cpp tiling.cpp
          transformer_decoder.cpp weights.cpp
  USES device hub kernels packing search)
