// The editor's keyboard shortcuts, and their list. Those without a modifier do not work in a field.

function playFromCursor() {
  const place = visibleCursor();
  playFrom(place ? timeAt(draft.segments[place.at], place.from) : player.currentTime);
}

function editAtPlayer() {
  const at = followPlayer();
  if (at < 0) return;
  player.pause();
  const {from = 0, to = 0} = placesOf(draft.segments[at]).findLast(({word}) => word.start <= player.currentTime) ?? {};
  select({at, from, to});
}

// An entry without an action belongs to the rows, and is only listed here.
const SHORTCUTS = [
  [["Escape", "Space"], "Play or pause", togglePlaying],
  [["Ctrl+Enter"], "Play from the cursor", playFromCursor],
  [["Alt+Enter"], "Pause, and select the word that is playing", editAtPlayer],
  [["Ctrl+,", "←"], "Go back 5 seconds", () => $("back").onclick()],
  [["Ctrl+.", "→"], "Go forward 5 seconds", () => $("forward").onclick()],
  [["Alt+↓"], "Go to the next doubtful word", () => goToDoubt(1)],
  [["Alt+↑"], "Go to the previous doubtful word", () => goToDoubt(-1)],
  [["Enter"], "Leave the text"],
  [["Shift+Enter"], "Split the segment at the cursor"],
  [["Backspace"], "At a segment's start, join it to the previous one"],
  [["Ctrl+Z"], "Undo", () => travel(-1)],
  [["Ctrl+Shift+Z", "Ctrl+Y"], "Redo", () => travel(1)],
  [["Ctrl+H"], "Find and replace", () => job || showSearch(true)],
  [["Ctrl+S"], "Save the JSON", saveJson],
  [["Ctrl+E"], "Export", openExport],
];

// On a keyboard of another script, a letter's shortcut goes by the key's position.
function chordOf({key, code, ctrlKey, metaKey, altKey, shiftKey}) {
  const names = {" ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓"};
  const letter = /^[^ -~]$/.test(key) && code.startsWith("Key") ? code.slice(3) : key.toUpperCase();
  const name = names[key] ?? (key.length === 1 ? letter : key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

// Whether the focused element has its own use for the keys.
function isTaken(chord, target) {
  if (target === $("seek")) return false;
  if (chord === "Space" && target.matches("button")) return true;
  if (["Space", "←", "→"].includes(chord)) return target.isContentEditable || target.matches("input, select");
  if (chord.startsWith("Alt")) return target.matches("select");
  return /\+[ZY]$/.test(chord) && target.matches("input") && target.value !== target.defaultValue;
}

document.onkeydown = event => {
  if (!draft || !event.key || event.isComposing || document.querySelector("dialog[open]")) return;
  const chord = chordOf(event);
  const action = chord === "Escape" && $("search").contains(event.target)
    ? () => showSearch(false) : SHORTCUTS.find(([chords]) => chords.includes(chord))?.[2];
  if (!action || isTaken(chord, event.target)) return;
  event.preventDefault();
  action();
};

$("shortcuts").append(...SHORTCUTS.flatMap(([chords, meaning]) =>
  [make("dt", {}, ...chords.map(chord => make("kbd", {}, chord))), make("dd", {}, meaning)]));
$("open-keys").onclick = () => $("keys").showModal();
