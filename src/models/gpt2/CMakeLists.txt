pinna_add_room(gpt2 TORCH SOURCES gpt2.cpp network.cpp ROOMS runner)
