pinna_add_module(text
  SOURCES byte_level.cpp byte_pairs.cpp figures.cpp function_words.cpp hotword_list.cpp
          language_names.cpp
          language_samples.cpp language_tag.cpp lexicon.cpp pieces.cpp plain_words.cpp word_pairs.cpp
          pre_tokenizers.cpp punctuation.cpp spoken_numbers.cpp unicode.cpp vocabulary.cpp words.cpp
  USES base)
target_link_libraries(pinna_text PRIVATE pinna_utf8proc)
if(PINNA_WITH_ICU)
  target_sources(pinna_text PRIVATE chinese.cpp dictionary.cpp)
  target_link_libraries(pinna_text PRIVATE ICU::i18n ICU::uc)
else()
  target_sources(pinna_text PRIVATE no_dictionary.cpp no_icu.cpp)
endif()
