pinna_add_module(scoring GLUE
  SOURCES edit_path.cpp edit_table.cpp english.cpp english_numbers.cpp error_counts.cpp
          evaluate.cpp matching.cpp normalize.cpp report.cpp
          evaluate_speakers.cpp results.cpp rttm.cpp turn_errors.cpp turn_files.cpp
  USES formats manifest)
