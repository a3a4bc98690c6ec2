pinna_add_module(options GLUE SOURCES check.cpp encoding.cpp member.cpp table.cpp USES audio editing text)
