// The two screens, and how files and kept drafts reach them. The address names the open draft.

let isRecordingKept = true;

function showScreen(isEditor) {
  $("start").hidden = isEditor;
  $("editor").hidden = $("heading").hidden = $("tools").hidden = !isEditor;
  $("job").hidden = !job;
  document.title = isEditor ? `${draft.name} – Pinna` : "Pinna";
}

async function showKeptDrafts() {
  const entries = (await listDrafts()).map(({id, name, duration, changed}) => {
    const when = new Date(changed).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
    const onclick = () => confirm(`Delete ${name} and its edits from this browser?`) && forgetDraft(id).then(showKeptDrafts);
    return make("li", {},
      make("a", {href: `#${id}`}, make("strong", {}, name), make("small", {className: "quiet"}, `${clock(duration)} · ${when}`)),
      make("button", {ariaLabel: `Delete ${name}`, onclick}, "Delete"));
  });
  $("drafts").replaceChildren(...entries);
  $("recent").hidden = !entries.length;
}

// An `offered` recording can be transcribed with one click, after a change of the settings.
function showStart(offered) {
  draft = null;
  setRecording(null);
  if (location.hash) history.pushState(null, "", location.pathname + location.search);
  showScreen(false);
  Object.assign($("retry"), {hidden: !offered, textContent: `Transcribe ${offered?.name}`, onclick: () => transcribe(offered)});
  $("retry").focus();
  showKeptDrafts();
}

// Everything outside the rows that depends on the draft.
function showDraftState() {
  const {transcript: {duration, language}, segments, steps, position} = draft;
  $("undo").disabled = !position;
  $("redo").disabled = position === steps.length;
  for (const id of ["open-search", "save", "open-export"]) $(id).disabled = Boolean(job);
  $("again").hidden = Boolean(job) || !recording;
  $("controls").hidden = Boolean(job) && !recording;
  $("facts").textContent = [clock(duration), language && languageName(language), counted(segments.length, "segment")].filter(Boolean).join(" · ");
  showSpeakers();
  showDoubtCount();
  showMatchCount();
  paintMarks();
  followPlayer();
}

function showDraft(shown) {
  const isSame = shown.id === draft?.id, [firstSeen] = visibleRows();
  if (!isSame) hues.clear();
  if (!isSame || job) $("search").hidden = true;
  draft = shown;
  $("name").textContent = draft.name;
  $("caption").replaceChildren();
  showScreen(true);
  showRows();
  if (isSame && firstSeen) rows[firstSeen]?.scrollIntoView();
  else $("transcript").scrollTop = 0;
  showDraftState();
  showPosition();
}

function showKept() {
  const isKept = storedDrafts.has(draft);
  $("kept").className = isKept ? "quiet" : "failed";
  $("kept").textContent = !isKept ? "Not saved locally"
    : isRecordingKept ? "Saved locally" : "Saved locally, without the recording";
}

async function keepDraft(isWhole) {
  await storeDraft(draft, isWhole);
  if (!draft) return;
  showKept();
  if (storedDrafts.has(draft) || job) return;
  say("This browser's storage is full or turned off, so a reload would lose this transcript. Save the JSON.", true);
}

async function attach(file) {
  const {id} = draft;
  setRecording(file);
  showDraftState();
  const isKept = await storeRecording(id, file);
  // A transcription that failed at once has been dropped by now.
  if (!(await listDrafts()).some(kept => kept.id === id)) forgetDraft(id);
  if (draft?.id !== id) return;
  isRecordingKept = isKept;
  showKept();
}

// A recording of another length is probably the wrong one.
function attachChosen(file) {
  const TOLERANCE_SECONDS = 2;
  const {duration, complete = true} = draft.transcript;
  say("");
  attach(file);
  player.addEventListener("loadedmetadata", () => {
    if (recording !== file || !complete || Math.abs(playLength() - duration) < TOLERANCE_SECONDS) return;
    const lengths = `${file.name} lasts ${clock(playLength())}, but the transcript ${clock(duration)}`;
    say(`${lengths}. If it is the wrong recording, attach another.`, true);
    $("silent").hidden = false;
  }, {once: true});
}

function openNewDraft(transcript, file) {
  isRecordingKept = true;
  setRecording(null);
  showDraft(new Draft({transcript}));
  history.pushState(null, "", `#${draft.id}`);
  keepDraft();
  if (file) attach(file);
}

// Some Windows programs save UTF-16, which the server does not read.
async function asUtf8(file) {
  const mark = new Uint8Array(await file.slice(0, 2).arrayBuffer()).join();
  const encoding = {"255,254": "utf-16le", "254,255": "utf-16be"}[mark];
  return encoding ? new TextDecoder(encoding).decode(await file.arrayBuffer()) : file;
}

// The server reads the file, so the page accepts just what `pinna convert` does.
async function openStored(json, file) {
  try {
    const transcript = JSON.parse((await convert(await asUtf8(json), {format: "json"})).content);
    endJob();
    openNewDraft(transcript);
    if (file) attachChosen(file);
    sayOutcome("opened");
    $("name").focus();
  } catch (error) {
    say(`${json.name} cannot be opened: ${error.message}`, true);
  }
}

// A saved transcript may come with its recording, or be followed by it.
function takeFiles(files) {
  const isJson = ({name}) => /\.jsonl?$/i.test(name);
  const json = files.find(isJson), file = files.find(each => !isJson(each));
  if (files.length > Boolean(json) + Boolean(file)) say("Drop one recording at a time, or one with its JSON.", true);
  else if (json) openStored(json, file);
  else if (draft && !job && !recording) attachChosen(file);
  else transcribe(file);
}

async function followAddress() {
  const id = location.hash.slice(1);
  endJob();
  say("");
  const [kept, file] = id ? await Promise.all([loadDraft(id), loadRecording(id)]) : [];
  if (id !== location.hash.slice(1)) return;
  if (!kept) {
    if (id) say("This browser does not have that transcript.", true);
    history.replaceState(null, "", location.pathname + location.search);
    return showStart();
  }
  isRecordingKept = true;
  setRecording(file);
  showDraft(kept);
  showKept();
  if (kept.transcript.complete === false) sayOutcome();
}

// Two tabs with one draft must not write different steps. If it was deleted, the next edit keeps it again.
otherTabs.onmessage = async ({data: id}) => {
  if (!draft) return showKeptDrafts();
  if (id !== draft.id || job) return;
  const kept = await loadDraft(id);
  if (id !== draft?.id) return;
  if (kept) showDraft(kept);
  else storedDrafts.delete(draft);
};

const hasFiles = ({dataTransfer}) => dataTransfer.types.includes("Files");
document.ondragover = event => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.className = "dragging";
};
document.ondragleave = () => { document.body.className = ""; };
document.ondrop = event => {
  document.body.className = "";
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  takeFiles([...event.dataTransfer.files]);
};
onFile($("file"), file => takeFiles([file]));
onFile($("stored"), openStored);
onFile($("attach"), attachChosen);
$("again").onclick = () => { say(""); showStart(recording); };
$("home").onclick = () => !job || confirm("Stop the transcription?");

window.onhashchange = followAddress;
window.onbeforeunload = event => {
  // A name that is being typed counts as an edit.
  const field = document.activeElement;
  if ($("names").contains(field)) field.onchange();
  if (job) keepDraft(true);
  if (job || (draft && !storedDrafts.has(draft))) event.preventDefault();
};

openStorage().then(followAddress).then(() => showModels()).catch(error => draft || say(error.message, true));
