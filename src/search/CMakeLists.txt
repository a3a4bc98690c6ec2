pinna_add_module(search
  SOURCES alphabet.cpp arpa.cpp bias_account.cpp hotwords.cpp ngram_model.cpp hypotheses.cpp
          missing_letters.cpp rescorer.cpp word_scorer.cpp
          autoregressive/beam.cpp autoregressive/loops.cpp autoregressive/passes.cpp
          autoregressive/rules.cpp autoregressive/segments.cpp autoregressive/window.cpp
          timing/alignment.cpp timing/attention.cpp timing/estimate.cpp timing/forced.cpp
          timing/words.cpp
          whisper/grammar.cpp whisper/rules.cpp whisper/steering.cpp
          ctc/beam.cpp ctc/forcing.cpp ctc/greedy.cpp ctc/steering.cpp ctc/window.cpp
          transducer/beam.cpp transducer/language_prior.cpp
          transducer/pauses.cpp transducer/steering.cpp transducer/window.cpp
  USES audio text)
