// The speakers: their colours, their list, renaming them, and giving segments to another one.

const hues = new Map();

// Steps of the golden angle keep any number of hues apart.
function colourBySpeaker(element, speaker) {
  element.classList.toggle("voice", Boolean(speaker));
  if (!speaker) return element;
  if (!hues.has(speaker)) hues.set(speaker, 255 + 137.5 * new Set(hues.values()).size);
  element.style.setProperty("--hue", hues.get(speaker));
  return element;
}

// Each speaker's seconds of speech, in order of appearance.
function speakingTimes() {
  const times = new Map();
  for (const {speaker, start, end} of draft.segments) {
    if (speaker) times.set(speaker, (times.get(speaker) ?? 0) + end - start);
  }
  return times;
}

function renameSpeaker(old, typed) {
  const speaker = oneLine(typed);
  if (!speaker || speaker === old) return showSpeakers();
  const isMerged = speakingTimes().has(speaker);
  if (!isMerged) hues.set(speaker, hues.get(old));
  edit(draft.changeEach(segment => segment.speaker === old && {speaker}));
  if (isMerged) say(`${old} and ${speaker} are now one speaker. Undo separates them.`);
  else announce(`${old} is now ${speaker}`);
}

function newNameField() {
  const input = make("input", {dir: "auto", autocomplete: "off", title: "Type to rename this speaker"});
  input.onchange = () => renameSpeaker(input.defaultValue, input.value);
  return make("li", {}, input, make("span", {className: "wide quiet", title: "Share of the speech"}));
}

// The fields are reused, so that the focus stays where it is.
function showSpeakers() {
  const times = [...speakingTimes()], list = $("names");
  const total = times.reduce((sum, [, seconds]) => sum + seconds, 0) || 1;
  $("cast").hidden = !times.length;
  while (list.children.length > times.length) list.lastChild.remove();
  times.forEach(([speaker, seconds], at) => {
    const [input, share] = colourBySpeaker(list.children[at] ?? list.appendChild(newNameField()), speaker).children;
    Object.assign(input, {defaultValue: speaker, value: speaker, ariaLabel: `Name of speaker ${at + 1}`, disabled: Boolean(job)});
    share.textContent = `${Math.round(100 * seconds / total)}%`;
  });
}

function openSegmentDialog(at, isFromName) {
  if (job) return;
  const segment = draft.segments[at], place = visibleCursor();
  const turnEnd = draft.segments.findIndex((other, each) => each > at && voiceOf(other) !== voiceOf(segment));
  const end = turnEnd < 0 ? draft.segments.length : turnEnd;
  const closing = action => () => { $("segment").close(); action(); };
  const assign = speaker => {
    const last = $("whole-turn").checked ? end - 1 : at;
    if (!speaker) return;
    edit(draft.changeEach((_, each) => at <= each && each <= last && {speaker}));
    announce(`${counted(last - at + 1, "segment")} given to ${speaker}`);
  };

  $("segment-title").textContent = `${voiceOf(segment) || "The segment"} at ${clock(segment.start)}`;
  $("renaming").hidden = !segment.speaker;
  $("new-name").value = segment.speaker ?? "";
  $("added-name").value = "";
  $("others").replaceChildren(...[...speakingTimes().keys()].filter(speaker => speaker !== segment.speaker).map(speaker =>
    colourBySpeaker(make("button", {dir: "auto", onclick: closing(() => assign(speaker))}, speaker), speaker)));
  $("turn").hidden = end - at < 2;
  $("whole-turn").checked = isFromName;
  $("turn-length").textContent = `With the rest of this turn (${counted(end - at - 1, "more segment")})`;
  $("split").disabled = place?.at !== at || !splitSegment(segment, place.from);
  $("join").disabled = !joinedAt(at);
  $("split").onclick = closing(() => splitAt(place));
  $("join").onclick = closing(() => joinAt(at));
  onSubmit($("renaming"), closing(() => renameSpeaker(segment.speaker, $("new-name").value)));
  onSubmit($("adding"), closing(() => assign(oneLine($("added-name").value))));
  $("segment").showModal();
  $("new-name").select();
}
