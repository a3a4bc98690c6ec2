pinna_add_module(search
  SOURCES alphabet.cpp arpa.cpp bias_account.cpp hotwords.cpp ngram_model.cpp hypotheses.cpp
          rescorer.cpp word_scorer.cpp
          autoregressive/alignment.cpp autoregressive/beam.cpp
          whisper/grammar.cpp whisper/loops.cpp whisper/search.cpp whisper/segments.cpp
          whisper/steering.cpp whisper/timing.cpp whisper/window.cpp
          ctc/beam.cpp ctc/forcing.cpp ctc/greedy.cpp ctc/steering.cpp ctc/window.cpp
          transducer/beam.cpp transducer/language_prior.cpp transducer/missing_letters.cpp
          transducer/pauses.cpp transducer/steering.cpp transducer/window.cpp
  USES audio text)
