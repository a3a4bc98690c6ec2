pinna_add_module(search
  SOURCES alphabet.cpp arpa.cpp bias_account.cpp hotwords.cpp ngram_model.cpp hypotheses.cpp
          rescorer.cpp word_scorer.cpp
          attention/alignment.cpp attention/beam.cpp attention/grammar.cpp attention/loops.cpp
          attention/search.cpp attention/segments.cpp attention/steering.cpp attention/timing.cpp
          attention/window.cpp
          ctc/beam.cpp ctc/greedy.cpp ctc/steering.cpp ctc/window.cpp
          transducer/beam.cpp transducer/language_prior.cpp transducer/missing_letters.cpp
          transducer/pauses.cpp transducer/steering.cpp transducer/window.cpp
  USES audio text)
