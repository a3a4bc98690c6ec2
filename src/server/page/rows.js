// The transcript's rows, one for each segment, and positions in their text.

let rows = [], leftCursor;
const textOf = row => row.children[2];
const rowIndexOf = node => rows.indexOf((node?.closest ? node : node?.parentElement)?.closest("#rows li"));
const voiceOf = ({channel, speaker} = {}) => [channel && `[${channel}]`, speaker].filter(Boolean).join(" ");

function newRow() {
  const row = $("row").content.firstChild.cloneNode(true);
  textOf(row).contentEditable = job ? "false" : "plaintext-only";
  textOf(row).ariaReadOnly = job ? "true" : null;
  return row;
}

// Writing even an unchanged value makes the browser work, which adds up when a speaker is renamed.
function update(element, properties) {
  for (const name in properties) if (element[name] !== properties[name]) element[name] = properties[name];
}

function fillRow(at) {
  const segment = draft.segments[at], row = rows[at];
  const [speaker, time, text, more] = row.children;
  const voice = voiceOf(segment), start = clock(segment.start);
  const startsTurn = voice && voice !== voiceOf(draft.segments[at - 1]);
  const hint = segment.gap === undefined ? "Empty, so it is left out of exports" : "Speech with no words: type them here";
  colourBySpeaker(row, segment.speaker);
  update(speaker, {textContent: startsTurn ? voice : "", hidden: !startsTurn});
  update(time, {textContent: start, ariaLabel: `Play from ${start}`});
  update(more, {ariaLabel: `Speaker, split and join at ${start}`});
  // Text that was just typed is unchanged, and so keeps its cursor.
  update(text, {textContent: segment.text, ariaLabel: `${voice || "Text"} at ${start}`, ariaPlaceholder: segment.text ? null : hint});
}

function showRows() {
  rows = draft.segments.map(newRow);
  const fragment = new DocumentFragment();
  rows.forEach((row, at) => { fillRow(at); fragment.append(row); });
  $("rows").replaceChildren(fragment);
  $("rows").lang = draft.transcript.language ?? "";
}

// The next row is filled too, since only a turn's first row shows its speaker. A step that adds or
// removes rows has just one splice, so the indices hold.
function spliceRows(splices) {
  const changed = new Set();
  for (const {at, removed, added} of splices) {
    const reused = Math.min(removed.length, added.length);
    const fresh = added.slice(reused).map(newRow);
    for (const row of rows.splice(at + reused, removed.length - reused, ...fresh)) row.remove();
    for (const row of fresh) $("rows").insertBefore(row, rows[at + added.length] ?? null);
    for (let each = at; each <= at + added.length && each < rows.length; ++each) changed.add(each);
  }
  for (const at of changed) fillRow(at);
}

// The first row on the screen, and the one after the last.
function visibleRows() {
  const {top, bottom} = $("transcript").getBoundingClientRect();
  const firstBelow = line => {
    let low = 0, high = rows.length;
    while (low < high) {
      const middle = low + high >> 1;
      if (rows[middle].getBoundingClientRect().bottom > line) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return [firstBelow(top), Math.min(firstBelow(bottom) + 1, rows.length)];
}

// Typing can leave a row's text in several nodes.
function rangeIn(at, from, to) {
  const text = textOf(rows[at]), range = new Range();
  const point = offset => {
    for (const node of text.childNodes) {
      if (node.nodeType !== Node.TEXT_NODE) continue;
      if (offset <= node.length) return [node, offset];
      offset -= node.length;
    }
    return [text, text.textContent ? text.childNodes.length : 0];
  };
  range.setStart(...point(from));
  range.setEnd(...point(to));
  return range;
}

// The selection as {at, from, to}, if it is in a row's text.
function cursor() {
  const selection = getSelection(), at = rowIndexOf(selection.anchorNode);
  if (at < 0 || !textOf(rows[at]).contains(selection.anchorNode)) return;
  const range = selection.getRangeAt(0), before = new Range();
  before.setStart(textOf(rows[at]), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const from = before.toString().length;
  return {at, from, to: from + range.toString().length};
}

// Some browsers drop the selection when a button takes the focus.
function rememberCursor() {
  const place = cursor();
  if (place) leftCursor = {...place, row: rows[place.at]};
}

// Where the cursor is or last was, unless that has scrolled out of sight.
function visibleCursor() {
  rememberCursor();
  const at = rows.indexOf(leftCursor?.row), [first, end] = visibleRows();
  if (first <= at && at < end) return {...leftCursor, at};
}

function reveal(at) {
  const {top, bottom} = rows[at].getBoundingClientRect(), view = $("transcript").getBoundingClientRect();
  if (top < view.top || bottom > view.bottom - view.height / 6) rows[at].scrollIntoView({block: "center"});
}

function select({at, from, to = from}) {
  reveal(at);
  textOf(rows[at]).focus({preventScroll: true});
  const {startContainer, startOffset, endContainer, endOffset} = rangeIn(at, from, to);
  getSelection().setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  rememberCursor();
}

document.onselectionchange = rememberCursor;
