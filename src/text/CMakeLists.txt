pinna_add_room(text
  SOURCES byte_level.cpp byte_pairs.cpp hotword_list.cpp lexicon.cpp pieces.cpp plain_words.cpp
          unicode.cpp vocabulary.cpp word_errors.cpp words.cpp
  ROOMS base)
target_include_directories(pinna_text SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(pinna_text PRIVATE ${UTF8PROC_LIBRARY})
