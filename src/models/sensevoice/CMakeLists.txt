pinna_add_room(sensevoice TORCH SOURCES config.cpp encoder.cpp features.cpp sensevoice.cpp ROOMS runner)
