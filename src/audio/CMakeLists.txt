set(sources downmix.cpp file_part.cpp pcm.cpp pipe_source.cpp read_report.cpp sample_feed.cpp
            source.cpp track_splitter.cpp)
if(PINNA_WITH_FFMPEG)
  pinna_add_module(audio
    SOURCES ${sources} byte_stream.cpp clock.cpp container_end.cpp converter.cpp damage_log.cpp
            demuxer.cpp ffmpeg_source.cpp headers.cpp seek_points.cpp sound_track.cpp
            track_follower.cpp
    USES base)
  target_link_libraries(pinna_audio PRIVATE PkgConfig::ffmpeg)
else()
  pinna_add_module(audio SOURCES ${sources} no_ffmpeg.cpp USES base)
endif()
