// What the browser keeps: drafts and recordings in IndexedDB, and a few settings.
// An edit writes only its own step, at once, so a reload straight after a keystroke loses nothing.

// A browser may refuse its storage areas altogether. Settings are then simply not kept.
function remember(area, name, value) {
  try { window[area].setItem(`pinna.${name}`, value); } catch {}
}

function recall(area, name) {
  try { return window[area].getItem(`pinna.${name}`); } catch { return null; }
}

const DRAFT_STORES = ["summaries", "transcripts", "steps"];
const otherTabs = new BroadcastChannel("pinna");
const storedDrafts = new WeakSet();
// Recordings have a database of their own, so that copying a large one holds up no edit.
let draftBase, recordingBase;

const resultOf = request => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function openBase(name, stores) {
  const request = indexedDB.open(name, 1);
  request.onupgradeneeded = () => stores.forEach(store => request.result.createObjectStore(store));
  return resultOf(request);
}

async function openStorage() {
  [draftBase, recordingBase] = await Promise.all(
    [openBase("pinna-drafts", DRAFT_STORES), openBase("pinna-recordings", ["recordings"])].map(base => base.catch(() => null)));
}

// Resolves to whether everything was written.
function write(base, names, action) {
  return new Promise(resolve => {
    const transaction = base.transaction(names, "readwrite");
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => resolve(false);
    action(...names.map(name => transaction.objectStore(name)));
    transaction.commit();
  }).catch(() => false);
}

const stepsFrom = (id, first) => IDBKeyRange.bound([id, first], [id, Infinity]);

// Writes the draft's last step, or all of it if it is new, has grown, or failed to be written before.
async function storeDraft(kept, isWhole = !storedDrafts.has(kept)) {
  const {id, name, transcript, steps, position} = kept;
  storedDrafts.add(kept);
  const isWritten = await write(draftBase, DRAFT_STORES, (summaries, transcripts, stepStore) => {
    summaries.put({id, name, duration: transcript.duration, changed: Date.now(), position}, id);
    if (isWhole) transcripts.put(transcript, id);
    stepStore.delete(stepsFrom(id, steps.length));
    const [first, end] = isWhole ? [0, steps.length] : [Math.max(position - 1, 0), position];
    for (let at = first; at < end; ++at) stepStore.put(steps[at], [id, at]);
  });
  if (isWritten) otherTabs.postMessage(id);
  else storedDrafts.delete(kept);
}

async function loadDraft(id) {
  if (!draftBase) return;
  const transaction = draftBase.transaction(DRAFT_STORES);
  const [summaries, transcripts, stepStore] = DRAFT_STORES.map(name => transaction.objectStore(name));
  const [summary, transcript, steps] = await Promise.all(
    [summaries.get(id), transcripts.get(id), stepStore.getAll(stepsFrom(id, 0))].map(resultOf));
  if (!transcript) return;
  const loaded = new Draft({id, transcript, steps, position: summary.position});
  storedDrafts.add(loaded);
  return loaded;
}

async function listDrafts() {
  const all = draftBase ? await resultOf(draftBase.transaction("summaries").objectStore("summaries").getAll()) : [];
  return all.sort((a, b) => b.changed - a.changed);
}

// A recording may take only half of the free space, since edits matter more.
async function storeRecording(id, file) {
  const {quota = Infinity, usage = 0} = await navigator.storage?.estimate().catch(() => null) ?? {};
  return file.size < (quota - usage) / 2 && write(recordingBase, ["recordings"], store => store.put(file, id));
}

async function loadRecording(id) {
  return recordingBase && resultOf(recordingBase.transaction("recordings").objectStore("recordings").get(id)).catch(() => null);
}

async function forgetDraft(id) {
  await write(draftBase, DRAFT_STORES, (summaries, transcripts, steps) => {
    summaries.delete(id);
    transcripts.delete(id);
    steps.delete(stepsFrom(id, 0));
  });
  await write(recordingBase, ["recordings"], store => store.delete(id));
  otherTabs.postMessage(id);
}
