// Editing in the rows: typing, splitting, joining and undoing.

// Shows splices that the draft has taken, and keeps them.
function commit(splices) {
  if (!splices.length) return;
  spliceRows(splices);
  showDraftState();
  keepDraft();
}

function edit(splices, run) {
  if (splices.length && !job) commit(draft.edit(splices, run));
}

// After a change to one text, the cursor goes to the end of what changed.
function travel(direction) {
  if (job) return;
  const splices = direction < 0 ? draft.undo() : draft.redo();
  commit(splices);
  if (!splices.length) return;
  announce(direction < 0 ? "Undone" : "Redone");
  const [{at, removed: [{text: old}], added: [{text}]}] = splices;
  if (splices.length > 1 || old === text) return;
  let same = 0;
  while (same < Math.min(old.length, text.length) && old.at(-1 - same) === text.at(-1 - same)) ++same;
  select({at, from: text.length - same});
}

function splitAt({at, from}) {
  const halves = splitSegment(draft.segments[at], from);
  if (!halves) return;
  edit([draft.splice(at, 1, ...halves)]);
  select({at: at + 1, from: 0});
}

const joinedAt = at => at > 0 && joinSegments(draft.segments[at - 1], draft.segments[at]);

function joinAt(at) {
  const joined = joinedAt(at), tail = draft.segments[at].text.trimStart();
  if (!joined) return;
  edit([draft.splice(at - 1, 2, joined)]);
  select({at: at - 1, from: joined.text.length - tail.length});
}

// The arrows cross from row to row as they would in one text.
function crossing(key, {at, from}) {
  const {length} = draft.segments[at].text;
  const lineOf = offset => [...rangeIn(at, offset, offset).getClientRects()].at(-1)?.top ?? 0;
  const isOnLineOf = offset => Math.abs(lineOf(from) - lineOf(offset)) < 4;
  const [backward, forward] = rows[at].querySelector(".text:dir(rtl)") ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  if (at > 0 && (key === "ArrowUp" ? isOnLineOf(0) : key === backward && from === 0)) {
    return {at: at - 1, from: draft.segments[at - 1].text.length};
  }
  if (at + 1 < rows.length && (key === "ArrowDown" ? isOnLineOf(length) : key === forward && from === length)) {
    return {at: at + 1, from: 0};
  }
}

// Returns what a key does in a row's text, or nothing if it is left to the browser.
function rowAction({key, shiftKey, repeat}, place) {
  const {at, from, to} = place;
  if (key === "Enter" && shiftKey) return () => splitAt(place);
  if (from !== to || shiftKey) return;
  // A held key stops at the edge, so that it does not run on into another segment.
  if (key === "Backspace" && from === 0 && !repeat) return () => joinAt(at);
  const target = key.startsWith("Arrow") && crossing(key, place);
  return target && (() => select(target));
}

$("rows").onkeydown = event => {
  if (job || event.isComposing || event.ctrlKey || event.metaKey || event.altKey || !event.target.matches(".text")) return;
  const place = cursor(), action = place && rowAction(event, place);
  if (!action) return;
  event.preventDefault();
  action();
};

// Some browsers go on typing into a selection that has lost the focus.
function leaveText(text) {
  rememberCursor();
  getSelection().removeAllRanges();
  text.parentElement.focus({preventScroll: true});
}

// Enter ends the editing. The browser's own undo knows nothing of other rows.
$("rows").onbeforeinput = event => {
  const action = {
    historyUndo: () => travel(-1),
    historyRedo: () => travel(1),
    insertParagraph: () => leaveText(event.target),
    insertLineBreak: () => leaveText(event.target),
  }[event.inputType];
  if (!action) return;
  event.preventDefault();
  action();
};

$("rows").onpaste = event => {
  event.preventDefault();
  document.execCommand("insertText", false, event.clipboardData.getData("text/plain").replace(/\s+/g, " "));
};

$("rows").oninput = ({target}) => {
  const at = rowIndexOf(target), text = target.textContent;
  holdStill(3000);
  if (text !== draft.segments[at].text) edit([draft.splice(at, 1, {...draft.segments[at], text})], at);
};

$("rows").onclick = ({target}) => {
  const at = rowIndexOf(target), place = cursor();
  if (target.matches(".time")) playFrom(draft.segments[at].start);
  else if (target.matches(".speaker, .more")) openSegmentDialog(at, target.matches(".speaker"));
  else if (place?.at === at && place.from === place.to) seekQuietly(timeAt(draft.segments[at], place.from));
};

$("undo").onclick = () => travel(-1);
$("redo").onclick = () => travel(1);
