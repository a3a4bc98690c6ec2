// Plays the recording, and follows it in the transcript.

const player = $("player");
const SKIP_SECONDS = 5;
// `heard` is the row and the word that are marked. The text does not scroll by itself before `stillUntil`.
let heard = {}, stillUntil = 0;

function showSilence(reason) {
  $("transport").hidden = Boolean(reason);
  $("silent").hidden = !reason;
  $("why-silent").textContent = reason ?? "";
}

function setRecording(file) {
  if (file && file === recording) return;
  recording = file ?? null;
  URL.revokeObjectURL(player.src);
  if (file) player.src = URL.createObjectURL(file);
  else player.removeAttribute("src");
  player.load();
  player.hidden = true;
  showSilence(file ? null : "The recording is not here.");
  showPlaying();
}

const canPlay = () => recording && !player.error;
// A file from the microphone states no length.
const playLength = () => Number.isFinite(player.duration) ? player.duration : draft?.transcript.duration ?? 0;

function holdStill(milliseconds) {
  stillUntil = performance.now() + milliseconds;
}

// Players round a time, perhaps down into the word before.
function seekQuietly(seconds) {
  if (canPlay()) player.currentTime = Math.max(seconds, 0) + .001;
}

function seekAndShow(seconds) {
  if (!canPlay()) return;
  seekQuietly(seconds);
  const at = followPlayer();
  if (at >= 0) reveal(at);
}

// A file that cannot be played is reported by the player's error event.
function togglePlaying() {
  if (canPlay() && player.paused) player.play().catch(() => {});
  else player.pause();
}

function playFrom(seconds) {
  seekQuietly(seconds);
  if (player.paused) togglePlaying();
}

// Marks what is being said, and returns its row's index. A reader who has scrolled away is left there.
function followPlayer() {
  if (!draft) return -1;
  const time = player.currentTime;
  const hasBegun = canPlay() && (time > 0 || !player.paused);
  const at = hasBegun ? draft.segments.findLastIndex(({start}) => start <= time) : -1;
  const segment = draft.segments[at];
  const place = segment && time < segment.end ? placesOf(segment).findLast(({word}) => word.start <= time) : undefined;
  if (rows[at] !== heard.row) {
    const [first, end] = visibleRows(), previous = rows.indexOf(heard.row);
    const isWatched = previous < 0 || (first <= previous && previous < end);
    heard.row?.classList.remove("now");
    rows[at]?.classList.add("now");
    if (segment && !player.paused && isWatched && performance.now() > stillUntil) reveal(at);
  }
  // While paused, the cursor shows the place, and a second mark would hide what is selected.
  const spoken = player.paused ? undefined : place;
  if (spoken !== heard.spoken) highlight("spoken", spoken ? [rangeIn(at, spoken.from, spoken.to)] : [], 2);
  heard = {row: rows[at], spoken};
  return at;
}

function showPosition() {
  const [position, length] = [player.currentTime, playLength()];
  Object.assign($("seek"), {max: length, value: position, ariaValueText: `${clock(position)} of ${clock(length)}`});
  $("position").textContent = clock(position);
  $("duration").textContent = clock(length);
  followPlayer();
}

function showPlaying() {
  $("play").ariaLabel = player.paused ? "Play" : "Pause";
  $("play").querySelector("use").setAttribute("href", player.paused ? "#i-play" : "#i-pause");
  showPosition();
}

// The player's own updates are too rare for short words.
function followEveryFrame() {
  followPlayer();
  if (!player.paused) requestAnimationFrame(followEveryFrame);
}

player.onplay = () => { showPlaying(); followEveryFrame(); };
player.onpause = showPlaying;
player.ontimeupdate = player.ondurationchange = showPosition;
player.onloadedmetadata = () => { player.hidden = !player.videoWidth; };
player.onerror = () => recording && showSilence("This browser cannot play the file. A copy in another format will do.");
player.onclick = $("play").onclick = togglePlaying;
$("back").onclick = () => seekAndShow(player.currentTime - SKIP_SECONDS);
$("forward").onclick = () => seekAndShow(player.currentTime + SKIP_SECONDS);
$("seek").oninput = () => seekAndShow($("seek").valueAsNumber);
$("speed").onchange = () => { player.playbackRate = player.defaultPlaybackRate = Number($("speed").value); };
