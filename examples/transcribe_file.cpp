#include <iostream>
#include <pinna/pinna.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: transcribe_file MODEL AUDIO\n";
    return 2;
  }
  pinna::Transcriber transcriber({.model = argv[1]});
  const pinna::Transcript transcript = transcriber.transcribe(argv[2]);
  for (const pinna::Segment& segment : transcript.segments) {
    std::cout << segment.start << " - " << segment.end << "  " << segment.text << '\n';
  }
  return transcript.complete ? 0 : 3;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
