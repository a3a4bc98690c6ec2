/* Pinna's C API, also for other languages that can call C.
 *
 * A function that can fail returns a status, and pinna_last_error then describes the cause. All
 * strings are UTF-8. Results are JSON or another output format, in strings that the caller frees
 * with pinna_free. Every function that frees something accepts NULL. In a forked child, the
 * parent's transcribers and streams return PINNA_INVALID_ARGUMENT, and can only be freed. */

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
typedef struct pinna_job pinna_job; /* Any number of threads may use one. */
typedef struct pinna_stream pinna_stream;

/* Returns the message of this thread's last failed call. The next failure overwrites it. */
const char* pinna_last_error(void);
void pinna_free(char* text);

/* Model and transcription options, set by their C++ names. Values are strings, such as "true", "5"
 * or "de". Setting a list option appends one item. "preload" lists parts, such as "encoder", in
 * place of the default ones, and "" lists none. For "known_speakers", see
 * pinna_options_add_speaker, and for the callbacks, pinna_job. Any function that reads options
 * accepts NULL for the defaults. */
pinna_status pinna_options_new(pinna_options** options);
pinna_status pinna_options_set(pinna_options* options, const char* name, const char* value);
void pinna_options_free(pinna_options* options);

/* Loads the model, downloading it first if it is not cached. */
pinna_status pinna_transcriber_new(const pinna_options* options, pinna_transcriber** transcriber);
void pinna_transcriber_free(pinna_transcriber* transcriber);

/* Learns the voice in a recording of one speaker, and appends it to the option "known_speakers". */
pinna_status pinna_options_add_speaker(pinna_options* options, pinna_transcriber* transcriber,
                                       const char* name, const char* path);

/* Transcribes a file, and blocks until it is done. The caller frees the transcript. */
pinna_status pinna_transcribe_file(pinna_transcriber* transcriber, const char* path,
                                   const pinna_options* options, pinna_transcript** transcript);
/* Transcribes interleaved samples. `count` is the total over all channels. */
pinna_status pinna_transcribe_samples(pinna_transcriber* transcriber, const float* samples,
                                      size_t count, int rate, int channels,
                                      const pinna_options* options, pinna_transcript** transcript);

/* Both queue a recording, as the two functions above would transcribe it. They block only while
 * 256 recordings are queued. */
pinna_status pinna_submit_file(pinna_transcriber* transcriber, const char* path,
                               const pinna_options* options, pinna_job** job);
pinna_status pinna_submit_samples(pinna_transcriber* transcriber, const float* samples,
                                  size_t count, int rate, int channels,
                                  const pinna_options* options, pinna_job** job);
/* Waits at most the timeout, and sets `has_ended` to 1 or 0. */
pinna_status pinna_job_wait(const pinna_job* job, int timeout_milliseconds, int* has_ended);
/* Gives the seconds that are transcribed, and the recording's duration, or -1 while it is unknown.
 */
pinna_status pinna_job_progress(const pinna_job* job, double* transcribed, double* duration);
/* Gives the text of the next segment, as soon as it is known. The string is empty if none came
 * within the timeout, and NULL after the last. Only one thread may read a job's segments. */
pinna_status pinna_job_next_text(const pinna_job* job, int timeout_milliseconds, char** text);
/* Ends the job with PINNA_CANCELLED, unless it has ended. */
pinna_status pinna_job_cancel(const pinna_job* job);
/* Blocks until the job has ended, and gives its transcript or its error. */
pinna_status pinna_job_result(const pinna_job* job, pinna_transcript** transcript);
/* Also cancels the job. */
void pinna_job_free(pinna_job* job);

/* Reads a transcript that was rendered as "json" or "jsonl", and may have been edited. */
pinna_status pinna_transcript_read(const char* json, pinna_transcript** transcript);
/* Renders a transcript in one of the command's formats, such as "txt", "json" or "srt". */
pinna_status pinna_transcript_render(const pinna_transcript* transcript, const char* format,
                                     char** text);
/* Returns 0 if some of the audio could not be read, or else 1. JSON output lists the "gaps". */
int pinna_transcript_complete(const pinna_transcript* transcript);
void pinna_transcript_free(pinna_transcript* transcript);

/* Opens a live stream. It also takes the options "pause", "step" and "real_time". */
pinna_status pinna_stream_new(pinna_transcriber* transcriber, int rate, int channels,
                              const pinna_options* options, pinna_stream** stream);
/* Copies interleaved samples, and blocks while 30 s are buffered. If the stream has failed,
 * pinna_stream_next reports the error. */
pinna_status pinna_stream_push(pinna_stream* stream, const float* samples, size_t count);
/* Ends the current utterance, as a pause would. */
pinna_status pinna_stream_flush(pinna_stream* stream);
/* Ends the input. The last utterance is still transcribed. */
pinna_status pinna_stream_close(pinna_stream* stream);
/* Sets `*event` to the next line that `pinna live --format jsonl` would print, or to a warning as
 * {"type":"warning","text":...}. It is an empty string on a timeout, and NULL after the last event.
 * The caller frees it with pinna_free, even if it is empty. */
pinna_status pinna_stream_next(pinna_stream* stream, int timeout_milliseconds, char** event);
void pinna_stream_free(pinna_stream* stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
