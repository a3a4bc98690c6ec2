/* cc transcribe_in_c.c $(pkg-config --cflags --libs pinna) */

#include <pinna/pinna.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: transcribe_in_c MODEL FILE\n", stderr);
    return 2;
  }
  pinna_options* options = NULL;
  pinna_transcriber* transcriber = NULL;
  pinna_transcript* transcript = NULL;
  char* subtitles = NULL;
  const int failed = pinna_options_new(&options) || pinna_options_set(options, "model", argv[1]) ||
                     pinna_options_set(options, "word_timestamps", "true") ||
                     pinna_transcriber_new(options, &transcriber) ||
                     pinna_transcribe_file(transcriber, argv[2], options, &transcript) ||
                     pinna_transcript_render(transcript, "srt", &subtitles);
  fprintf(failed ? stderr : stdout, "%s\n", failed ? pinna_last_error() : subtitles);
  const int status = pinna_transcript_complete(transcript) ? 0 : 3;
  pinna_free(subtitles);
  pinna_transcript_free(transcript);
  pinna_transcriber_free(transcriber);
  pinna_options_free(options);
  return failed ? 1 : status;
}
