pinna_add_module(engine
  SOURCES collector.cpp intake.cpp job_state.cpp policies.cpp recording.cpp scanner.cpp
          scheduler.cpp sections.cpp speaker_labeller.cpp transcript_builder.cpp work_queue.cpp
          worker.cpp worker_link.cpp
  USES encoded safeguards)
target_link_libraries(pinna_engine PRIVATE Threads::Threads)
