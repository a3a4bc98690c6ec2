/* Pinna for C, and for the languages that can call it.
 *
 * A function that can fail returns a status, and pinna_last_error then names the cause. All strings
 * are UTF-8. Results are JSON or another output format, in strings that the caller frees with
 * pinna_free. Every function that frees something takes NULL. In a forked child, the
 * parent's transcribers and streams give PINNA_INVALID_ARGUMENT, and can only be freed. */

#ifndef PINNA_H
#define PINNA_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size) */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum pinna_status {
  PINNA_OK,
  PINNA_INVALID_ARGUMENT,
  PINNA_IO,
  PINNA_BAD_AUDIO,
  PINNA_BAD_MODEL,
  PINNA_DOWNLOAD_FAILED,
  PINNA_DEVICE_UNAVAILABLE,
  PINNA_OUT_OF_MEMORY,
  PINNA_CANCELLED,
  PINNA_INTERNAL
} pinna_status;

typedef struct pinna_options pinna_options;
typedef struct pinna_transcriber pinna_transcriber; /* Any number of threads may use one. */
typedef struct pinna_transcript pinna_transcript;
typedef struct pinna_stream pinna_stream;

/* Of this thread's last call that failed. It lasts until its next. */
const char* pinna_last_error(void);
void pinna_free(char* text);

/* Options of the model and of the transcription, by their names in C++. A value is written out, as
 * "true", "5" or "de". Each call for a list adds an item. Where options are taken, NULL means the
 * defaults. */
pinna_status pinna_options_new(pinna_options** options);
pinna_status pinna_options_set(pinna_options* options, const char* name, const char* value);
void pinna_options_free(pinna_options* options);

pinna_status pinna_transcriber_new(const pinna_options* options, pinna_transcriber** transcriber);
void pinna_transcriber_free(pinna_transcriber* transcriber);

pinna_status pinna_transcribe_file(pinna_transcriber* transcriber, const char* path,
                                   const pinna_options* options, pinna_transcript** transcript);
/* There are `count` samples in all, with the channels interleaved. */
pinna_status pinna_transcribe_samples(pinna_transcriber* transcriber, const float* samples,
                                      size_t count, int rate, int channels,
                                      const pinna_options* options, pinna_transcript** transcript);
/* `format` is one of the command's, such as "txt", "json" or "srt". */
pinna_status pinna_transcript_render(const pinna_transcript* transcript, const char* format,
                                     char** text);
/* 0 if some of the recording could not be read. The JSON formats list its "gaps". */
int pinna_transcript_complete(const pinna_transcript* transcript);
void pinna_transcript_free(pinna_transcript* transcript);

/* A live stream. It also takes the options "pause", "step" and "real_time". */
pinna_status pinna_stream_new(pinna_transcriber* transcriber, int rate, int channels,
                              const pinna_options* options, pinna_stream** stream);
/* Waits while 30 s are unread. A failure of the stream comes from pinna_stream_next. */
pinna_status pinna_stream_push(pinna_stream* stream, const float* samples, size_t count);
pinna_status pinna_stream_flush(pinna_stream* stream);
pinna_status pinna_stream_close(pinna_stream* stream);
/* Gives the next line of pinna live --format jsonl, or a warning as {"type":"warning","text":...}.
 * It is empty if there was none within the timeout, and NULL after the last. */
pinna_status pinna_stream_next(pinna_stream* stream, int timeout_milliseconds, char** event);
void pinna_stream_free(pinna_stream* stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
