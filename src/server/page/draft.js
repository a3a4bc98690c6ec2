// A draft is a transcript as it arrived, and the steps of editing since. A step is a list of
// splices {at, removed, added} of the segments, so it can be undone, and stored on its own.

class Draft {
  #run;

  constructor({id = Date.now().toString(36) + Math.random().toString(36).slice(2, 6), transcript, steps = [], position = 0}) {
    Object.assign(this, {id, transcript, steps, position, segments: segmentsToEdit(transcript)});
    for (const step of steps.slice(0, position)) this.#apply(step);
  }

  get name() {
    return this.transcript.file || "transcript";
  }

  // Quick edits of one segment with the same `run` become one step. Each method returns its splices.
  edit(splices, run) {
    const PAUSE_MS = 1500;
    const continues = run !== undefined && run === this.#run?.name && Date.now() - this.#run.time < PAUSE_MS;
    this.#run = {name: run, time: Date.now()};
    const step = continues ? [{...splices[0], removed: this.steps[--this.position][0].removed}] : splices;
    this.steps.splice(this.position++, Infinity, step);
    return this.#apply(splices);
  }

  undo() {
    this.#run = null;
    const step = this.position ? this.steps[--this.position] : [];
    return this.#apply(step.map(({at, removed, added}) => ({at, removed: added, added: removed})).reverse());
  }

  redo() {
    this.#run = null;
    return this.#apply(this.position < this.steps.length ? this.steps[this.position++] : []);
  }

  // Adds a segment while the recording is still being transcribed, and so before any edit.
  append(segment) {
    this.transcript.segments.push(segment);
    return this.#apply([{at: this.segments.length, removed: [], added: [segment]}]);
  }

  splice(at, count, ...added) {
    return {at, removed: this.segments.slice(at, at + count), added};
  }

  // The splices that give each segment the members that `change` returns for it, if any.
  changeEach(change) {
    return this.segments.flatMap((segment, at) => {
      const members = change(segment, at);
      return members ? [this.splice(at, 1, {...segment, ...members})] : [];
    });
  }

  toJSON() {
    return editedTranscript(this.transcript, this.segments);
  }

  #apply(splices) {
    for (const {at, removed, added} of splices) this.segments.splice(at, removed.length, ...added);
    return splices;
  }
}

// The open draft, its recording, and the transcription that is still filling it. Each may be null.
let draft = null, recording = null, job = null;
