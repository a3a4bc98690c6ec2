// Edits of Pinna's segments. A segment is never changed, only replaced, so that undo can keep it.

const oneLine = text => text.replace(/\s+/g, " ").trim();
const isBlank = ({text}) => !text.trim();
// Such a segment of an aligned text is in no export but the JSON, so an edit of it would be lost.
const isUnscripted = ({alignment}) => alignment === "unscripted";

// Splits before the word at `offset`. Returns nothing if a half would be empty.
function splitSegment(segment, offset) {
  const {text, words, ...shared} = segment;
  const cut = [...text.matchAll(PIECE)].find(piece => piece.index + piece[0].length > offset)?.index;
  if (!cut || !text.slice(0, cut).trim()) return;
  const halves = [text.slice(0, cut), text.slice(cut)].map(half => ({...shared, text: half.trim()}));
  delete halves[1].break;
  const first = words?.indexOf(placesOf(segment).find(({to}) => to > cut)?.word);
  if (first > 0) {
    Object.assign(halves[0], {end: words[first - 1].end, words: words.slice(0, first)});
    Object.assign(halves[1], {start: words[first].start, words: words.slice(first)});
  } else {
    halves[0].end = halves[1].start = timeAt({...shared, text}, cut);
  }
  return halves;
}

// Returns nothing for segments of different channels.
function joinSegments(first, second) {
  if (isBlank(second)) return first;
  if (isBlank(first)) return second;
  if (first.channel !== second.channel) return;
  const [left, right] = [first.text.trimEnd(), second.text.trimStart()];
  const isUnspaced = new RegExp(`^[${UNSPACED}]{2}$`, "u").test([...left].at(-1) + [...right][0]);
  return {
    ...first,
    end: Math.max(first.end, second.end),
    text: left + (isUnspaced ? "" : " ") + right,
    words: [...first.words ?? [], ...second.words ?? []],
  };
}

// The transcript's segments, with an empty one to type into wherever speech got no words.
function segmentsToEdit({segments, gaps = []}) {
  const all = segments.filter(segment => !isUnscripted(segment));
  gaps.forEach(({start, end, reason, channel}, gap) => {
    if (reason !== "no_words") return;
    const at = all.findLastIndex(segment => segment.start <= start) + 1;
    const isOwn = segment => segment.channel === channel;
    const previous = all.slice(0, at).findLast(isOwn), next = all.slice(at).find(isOwn);
    const room = {start: Math.max(start, previous?.end ?? 0), end: Math.min(end, next?.start ?? end)};
    const speaker = (previous ?? next)?.speaker;
    if (room.start < room.end) all.splice(at, 0, {...room, text: "", avg_logprob: 0, channel, speaker, gap});
  });
  return all;
}

// Pinna's JSON for the edited segments. The library makes the words, the text and the turns follow.
function editedTranscript(transcript, segments) {
  const filled = new Set(segments.filter(segment => !isBlank(segment)).map(({gap}) => gap));
  return {
    ...transcript,
    segments: segments.filter(segment => segment.gap === undefined || !isBlank(segment))
      .map(({gap, ...segment}) => ({...segment, text: segment.text.trim()}))
      .concat(transcript.segments.filter(isUnscripted))
      .sort((a, b) => a.start - b.start),
    gaps: transcript.gaps?.filter((_, gap) => !filled.has(gap)),
  };
}
