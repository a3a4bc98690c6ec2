pinna_add_room(text
  SOURCES byte_level.cpp byte_pairs.cpp hotword_list.cpp lexicon.cpp pieces.cpp plain_words.cpp
          unicode.cpp vocabulary.cpp words.cpp
  ROOMS base)
target_link_libraries(pinna_text PRIVATE pinna_utf8proc)
