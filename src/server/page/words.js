// Where a segment's timed words are in its text. An edit changes only the text: the server times
// the words again on export, and until then each piece of the text borrows an old word's time.

const UNSPACED = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{sc=Tibetan}";
const PIECE = new RegExp(`[${UNSPACED}]|[^\\s${UNSPACED}]+`, "gu");
const placings = new WeakMap();

// For each of `now`, the index of its partner in `old`, or -1: a longest common subsequence.
function pairUp(old, now) {
  const MAX_CELLS = 1e6;
  const partners = now.map(() => -1);
  let first = 0, oldEnd = old.length, nowEnd = now.length;
  for (; first < oldEnd && first < nowEnd && old[first] === now[first]; ++first) partners[first] = first;
  while (first < oldEnd && first < nowEnd && old[oldEnd - 1] === now[nowEnd - 1]) partners[--nowEnd] = --oldEnd;
  const height = oldEnd - first, width = nowEnd - first;
  if (!height || !width || height * width > MAX_CELLS) return partners;

  const common = Array.from({length: height + 1}, () => new Uint16Array(width + 1));
  const isSame = (i, j) => old[first + i] === now[first + j];
  for (let i = height; i--;) {
    for (let j = width; j--;) {
      common[i][j] = isSame(i, j) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < height && j < width;) {
    if (isSame(i, j)) partners[first + j++] = first + i++;
    else if (common[i + 1][j] >= common[i][j + 1]) ++i;
    else ++j;
  }
  return partners;
}

// The stretches of the text, in order, as {from, to, word, isEdited}. A segment without words has none.
function placesOf({text, words}) {
  if (!words) return [];
  if (placings.get(words)?.text !== text) placings.set(words, {text, places: placeWords(text, words)});
  return placings.get(words).places;
}

function placeWords(whole, words) {
  const old = words.flatMap(word => (word.word.match(PIECE) ?? []).map(text => ({text, word})));
  const now = old.length ? [...whole.matchAll(PIECE)] : [];
  const partners = pairUp(old.map(({text}) => text), now.map(([text]) => text));
  const places = [];
  let before = {now: -1, old: -1}, after = before;
  now.forEach(({0: text, index: from}, at) => {
    const isEdited = partners[at] < 0;
    if (!isEdited) before = {now: at, old: partners[at]};
    if (isEdited && after.now < at) {
      let next = at;
      while (partners[next] < 0) ++next;
      after = {now: next, old: partners[next] ?? old.length};
    }
    // New pieces share the old ones that they replace. Inserted ones go with the piece before them.
    const replaced = after.old - before.old - 1;
    const share = isEdited && replaced
      ? 1 + Math.floor((at - before.now - 1) * replaced / (after.now - before.now - 1)) : 0;
    const {word} = old[Math.max(before.old + share, 0)];
    const last = places.at(-1), to = from + text.length;
    if (last?.word === word && last.to === from) Object.assign(last, {to, isEdited: isEdited || last.isEdited});
    else places.push({from, to, word, isEdited});
  });
  return places;
}

function timeAt(segment, offset) {
  const {start, end, text} = segment;
  const place = placesOf(segment).findLast(({from}) => from <= offset);
  return place?.word.start ?? start + (end - start) * offset / Math.max(text.length, 1);
}
