pinna_add_module(manifest
  SOURCES fields.cpp folder.cpp json_lines.cpp kaldi.cpp key.cpp lines.cpp path_lists.cpp reader.cpp
          table.cpp times.cpp
  USES audio text)
