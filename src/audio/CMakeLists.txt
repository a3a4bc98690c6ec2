if(PINNA_WITH_FFMPEG)
  pinna_add_room(audio
    SOURCES source.cpp track_splitter.cpp downmix.cpp ffmpeg_source.cpp converter.cpp demuxer.cpp
    ROOMS base)
  target_link_libraries(pinna_audio PRIVATE PkgConfig::ffmpeg)
else()
  pinna_add_room(audio SOURCES source.cpp track_splitter.cpp downmix.cpp no_ffmpeg.cpp ROOMS base)
endif()
