pinna_add_module(runner TORCH
  SOURCES aligner.cpp budget.cpp ctc_family.cpp encoded.cpp late_time.cpp log_mel.cpp rescoring.cpp
          staged_runner.cpp two_path_decoder.cpp voices.cpp
          causal_lm/causal_lm.cpp causal_lm/tree_scorer.cpp
          autoregressive/decoder.cpp autoregressive/head_sums.cpp autoregressive/micro_batch.cpp
          autoregressive/packed_stepper.cpp autoregressive/tensor_stepper.cpp
  USES inference nn)
