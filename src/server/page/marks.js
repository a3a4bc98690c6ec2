// Marks on the text: doubtful words, search results and the word that is playing. They are
// highlights, which leave the text's nodes alone, so they disturb neither typing nor input methods.

let isPaintDue = false;

function highlight(name, ranges, priority = 0) {
  CSS.highlights?.set(name, Object.assign(new Highlight(...ranges), {priority}));
}

// A word that has been corrected is no longer doubtful.
function doubtFinder() {
  const threshold = Number($("threshold").value);
  return segment => placesOf(segment).filter(({word, isEdited}) => !isEdited && word.probability < threshold);
}

const countStretches = finder => draft.segments.reduce((sum, segment) => sum + finder(segment).length, 0);

// The next stretch {at, from, to} after `start`, or with a `direction` of -1 the one before. It wraps around.
function nextStretch(finder, start, direction) {
  const count = draft.segments.length;
  for (let step = 0; count && step <= count; ++step) {
    const at = (start.at + direction * step + count) % count;
    const ahead = finder(draft.segments[at]).filter(({from, to}) =>
      step || (direction > 0 ? from >= start.to : to <= start.from));
    if (ahead.length) return {at, ...ahead.at(direction > 0 ? 0 : -1)};
  }
}

// Without a cursor, a search starts at the top of the screen.
const searchStart = () => visibleCursor() ?? {at: visibleRows()[0], from: 0, to: 0};

function goToDoubt(direction) {
  const doubt = nextStretch(doubtFinder(), searchStart(), direction);
  if (!doubt) return announce("No word is doubtful.");
  select(doubt);
  seekQuietly(doubt.word.start);
  announce(`Doubtful: ${doubt.word.word}, ${Math.round(100 * doubt.word.probability)}% confidence`);
}

function showDoubtCount() {
  const count = countStretches(doubtFinder());
  $("next-doubt").disabled = !count || Boolean(job);
  $("next-doubt").replaceChildren("Next to check", make("mark", {}, count.toLocaleString("en")));
}

// Only the rows on or near the screen are marked, so the cost does not grow with the transcript.
function paintMarks() {
  const MARGIN = 15;
  if (isPaintDue) return;
  isPaintDue = true;
  requestAnimationFrame(() => {
    isPaintDue = false;
    if (!draft) return;
    const [top, end] = visibleRows(), first = Math.max(top - MARGIN, 0);
    const ranges = finder => draft.segments.slice(first, end + MARGIN)
      .flatMap((segment, at) => finder(segment).map(({from, to}) => rangeIn(first + at, from, to)));
    highlight("doubtful", ranges(doubtFinder()));
    highlight("found", ranges(matchFinder()), 1);
  });
}

$("transcript").onscroll = paintMarks;
new ResizeObserver(paintMarks).observe($("transcript"));
$("next-doubt").onclick = () => goToDoubt(1);
$("threshold").onchange = () => { showDoubtCount(); paintMarks(); };
