pinna_add_room(engine
  SOURCES assembler.cpp capabilities.cpp encoded_file.cpp excerpt.cpp heard_window.cpp intake.cpp
          invented.cpp job_state.cpp joins.cpp pauses.cpp planner.cpp policies.cpp recording.cpp review.cpp scheduler.cpp segments.cpp
          speaker_labeller.cpp speech_gate.cpp spelling.cpp track_cutter.cpp transcript_builder.cpp unheard.cpp window_options.cpp work_queue.cpp
          worker.cpp worker_link.cpp
  ROOMS hub options speakers vad)
target_link_libraries(pinna_engine PRIVATE Threads::Threads)
