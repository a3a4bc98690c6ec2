# A module that reaches LibTorch through another, privately. Configuring this must fail.
cmake_minimum_required(VERSION 3.25)
project(leaky_module CXX)
include(../../cmake/Modules.cmake)

add_library(torch INTERFACE)
pinna_add_module(tensors TORCH SOURCES ../../src/base/error.cpp)
pinna_add_module(leaky SOURCES ../../src/base/error.cpp)
target_link_libraries(pinna_leaky PRIVATE pinna_tensors)
