// Find and replace, for a name that was misheard throughout. It matches whole words, in any case.

let lastMatch;

// Null if nothing is sought. Scripts without spaces have no word edges to match.
function soughtPattern() {
  const sought = $("search").hidden ? "" : oneLine($("sought").value);
  const letter = `(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}]`;
  const edge = (side, test) => new RegExp(side, "u").test(sought) ? `(?${test}${letter})` : "";
  const literal = sought.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return sought ? new RegExp(edge(`^${letter}`, "<!") + literal + edge(`${letter}$`, "!"), "giu") : null;
}

function matchFinder() {
  const pattern = soughtPattern();
  return ({text}) => pattern && text.search(pattern) >= 0
    ? [...text.matchAll(pattern)].map(({0: match, index}) => ({from: index, to: index + match.length})) : [];
}

function showMatchCount() {
  const count = soughtPattern() && countStretches(matchFinder());
  $("found").textContent = count === null ? "" : counted(count, "match", "matches");
  $("replace-all").disabled = !count;
}

function showSearch(isShown) {
  const selected = cursor() && getSelection().toString();
  $("search").hidden = !isShown;
  if (selected) $("sought").value = selected;
  $(isShown ? "sought" : "open-search").focus();
  if (isShown) $("sought").select();
  $("sought").oninput();
}

$("sought").oninput = () => { lastMatch = null; showMatchCount(); paintMarks(); };
$("open-search").onclick = () => showSearch(true);
$("close-search").onclick = () => showSearch(false);

// The focus stays in the field, so that Enter goes on to the next match and cannot overwrite this one.
onSubmit($("search"), () => {
  lastMatch = nextStretch(matchFinder(), lastMatch?.at < rows.length ? lastMatch : searchStart(), 1);
  if (!lastMatch) return;
  const segment = draft.segments[lastMatch.at];
  reveal(lastMatch.at);
  seekQuietly(timeAt(segment, lastMatch.from));
  announce(`${clock(segment.start)}: ${segment.text}`);
});

$("replace-all").onclick = () => {
  const pattern = soughtPattern(), count = countStretches(matchFinder()), replacement = oneLine($("replacement").value);
  edit(draft.changeEach(({text}) => text.search(pattern) >= 0 && {text: oneLine(text.replace(pattern, () => replacement))}));
  $("found").textContent = `${count} replaced`;
  $("sought").focus();
};
