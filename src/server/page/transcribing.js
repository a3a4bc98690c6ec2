// A transcription in progress. Its draft is kept as it grows, and says that it is incomplete until
// the end, so a cancel, a reload or a lost connection leaves the part that was done.

const STOPPED = "the transcription stopped before the end";
const SAVE_INTERVAL_MS = 3000;

function sayOutcome(outcome) {
  const {complete = true, warnings = []} = draft.transcript;
  say([`${draft.name}: ${complete ? outcome : "incomplete"}`, ...warnings].join("; "), !complete);
}

// Without a `fraction`, the bar only shows that something is happening.
function showProgress(fraction, text = "") {
  if (fraction === undefined) $("progress").removeAttribute("value");
  else $("progress").value = fraction;
  $("remaining").textContent = text;
}

// `stop` is what the button does. The returned signal is aborted when the job ends, for any reason.
function beginJob(name, file, stopLabel, stop) {
  endJob();
  job = {controller: new AbortController(), saved: 0};
  Object.assign($("stop"), {textContent: stopLabel, onclick: stop, disabled: false});
  showProgress();
  const transcript = {file: name, duration: 0, language: null, text: "", segments: [], warnings: [STOPPED], complete: false, gaps: []};
  openNewDraft(transcript, file);
  $("stop").focus();
  return job.controller.signal;
}

// The newest text stays in view, unless the reader has scrolled away or is playing the recording.
function isFollowingGrowth() {
  const {scrollHeight, scrollTop, clientHeight} = $("transcript");
  return player.paused && scrollHeight - scrollTop < 1.3 * clientHeight;
}

function followGrowth(grow) {
  const follows = isFollowingGrowth();
  grow();
  if (follows) $("transcript").scrollTop = $("transcript").scrollHeight;
}

function addSegment(segment) {
  draft.transcript.duration = Math.max(draft.transcript.duration, segment.end);
  followGrowth(() => spliceRows(draft.append({avg_logprob: 0, ...segment})));
  showDraftState();
  if (Date.now() - job.saved < SAVE_INTERVAL_MS) return;
  job.saved = Date.now();
  keepDraft(true);
}

// Without a finished `transcript`, the draft stays as it is, or is dropped if it has no text.
function endJob(transcript) {
  if (!job) return;
  const {controller} = job;
  job = null;
  controller.abort();
  if (!transcript && !draft.segments.length) return void forgetDraft(draft.id);
  if (isFollowingGrowth()) $("transcript").scrollTop = 0;
  if (document.activeElement === $("stop")) $("name").focus();
  showDraft(new Draft({id: draft.id, transcript: transcript ?? draft.transcript}));
  keepDraft();
}

// With no text to show, the first screen offers the recording again.
function failJob(cause, isFault = true) {
  const {name, segments} = draft, file = recording;
  endJob();
  if (!segments.length) showStart(file);
  say(segments.length ? `${name}: incomplete; ${cause}` : `${name}: ${cause}`, isFault);
}

function finishJob(transcript) {
  endJob({...transcript, file: draft.name});
  sayOutcome(draft.segments.length || transcript.gaps?.length ? "done" : "no speech was found");
}

// The time left is estimated from the first report on, since loading a model may come before it.
function progressReporter() {
  let first;
  return ({transcribed, duration}) => {
    const now = performance.now() / 1000, length = duration ?? (playLength() || undefined);
    first ??= {now, transcribed};
    if (!(length > draft.transcript.duration || duration)) return showProgress(undefined, clock(transcribed));
    const left = (length - transcribed) * (now - first.now) / (transcribed - first.transcribed);
    const estimate = now - first.now > 3 && left > 0 && left < Infinity ? `, about ${clock(left)} left` : "";
    showProgress(transcribed / length, `${Math.floor(100 * Math.min(transcribed / length, 1))}%${estimate}`);
  };
}

async function transcribe(file) {
  const signal = beginJob(file.name, file, "Cancel", () => failJob("it was cancelled", false));
  const reportProgress = progressReporter();
  const onUpload = fraction => {
    if (signal.aborted) return;
    if (fraction < 1) return showProgress(fraction, `${Math.floor(100 * fraction)}%`);
    say(`${file.name}: transcribing`);
    showProgress();
  };
  const onEvent = ({type, error, transcript, ...event}) => {
    if (signal.aborted) return;
    if (error) failJob(error.message);
    else if (type === "transcript.text.done") finishJob(transcript);
    else if (type === "transcript.progress") reportProgress(event);
    else if (type === "transcript.text.delta") {
      const {start, end, delta, speaker, channel, words} = event;
      addSegment({start, end, text: delta.trim(), speaker, channel, words});
    }
  };
  say(`${file.name}: sending`);
  try {
    await showModels(signal);  // This asks for a missing key before a long upload, and not after it.
    const body = new FormData();
    for (const [name, value] of Object.entries({stream: true, response_format: "pinna_json", ...chosenSettings()})) {
      for (const item of [value].flat()) body.append(name, item);
    }
    body.append("file", file, "audio");
    await callServer("v1/audio/transcriptions", {body, signal, onUpload, onEvent});
    throw new Error("the connection was lost");
  } catch (error) {
    if (!signal.aborted) failJob(error.message);
  }
}
