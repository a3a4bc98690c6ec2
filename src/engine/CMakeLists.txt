pinna_add_room(engine
  SOURCES assembler.cpp batch_limit.cpp encoded_file.cpp excerpt.cpp heard_window.cpp planner.cpp
          reader.cpp recording.cpp scheduler.cpp segments.cpp speech_gate.cpp track_cutter.cpp
          work_queue.cpp worker.cpp worker_link.cpp
  ROOMS audio hub search text vad)
target_link_libraries(pinna_engine PRIVATE Threads::Threads)
