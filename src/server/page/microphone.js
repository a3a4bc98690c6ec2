// Live captions from the microphone. They become a draft like any other, with their recording.

const SAMPLER = `registerProcessor("sampler", class extends AudioWorkletProcessor {
  held = [];
  process([[samples = []]]) {
    for (const sample of samples) this.held.push(32767 * Math.max(-1, Math.min(1, sample)));
    if (this.held.length >= 2048) this.port.postMessage(Int16Array.from(this.held.splice(0)));
    return true;
  }
})`;

// Once started, it gives 16-bit samples in base64. Its recording comes when it is released.
async function openMicrophone() {
  if (!navigator.mediaDevices) throw new Error("browsers offer a microphone only to localhost or over HTTPS");
  const media = await navigator.mediaDevices.getUserMedia({audio: true});
  const context = new AudioContext();
  await context.audioWorklet.addModule(URL.createObjectURL(new Blob([SAMPLER], {type: "text/javascript"})));
  const sampler = new AudioWorkletNode(context, "sampler", {numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit"});
  const recorder = new MediaRecorder(media);
  return {
    rate: context.sampleRate,
    start(onSamples, onRecording) {
      sampler.port.onmessage = ({data}) => onSamples(btoa(String.fromCharCode(...new Uint8Array(data.buffer))));
      context.createMediaStreamSource(media).connect(sampler);
      recorder.ondataavailable = ({data}) => onRecording(new File([data], "microphone", {type: data.type}));
      recorder.start();
    },
    release() {
      sampler.port.onmessage = null;
      if (recorder.state !== "inactive") recorder.stop();
      for (const track of media.getTracks()) track.stop();
      if (context.state !== "closed") context.close();
    },
  };
}

// Turns the events of OpenAI's realtime API into segments. With speakers, they come ready made.
class Captions {
  outcome = {complete: true, warnings: [], gaps: []};
  #start = 0;
  #settled = "";
  #hasSegments = false;

  take(event) {
    const kind = event.type.split(".").at(-1);
    this.outcome.complete &&= event.complete ?? true;
    this.outcome.warnings.push(...event.warnings ?? []);
    this.outcome.gaps.push(...event.gaps ?? []);
    if (kind === "speech_started") this.#start = event.audio_start_ms / 1000;
    if (kind === "delta") this.#show(this.#settled + event.delta, event.pending);
    if (kind === "segment") {
      this.#hasSegments = true;
      this.#add(event);
    }
    if (kind === "completed") {
      const start = this.#start;
      this.#start += event.usage.seconds;
      if (!this.#hasSegments) this.#add({start, end: this.#start, text: event.transcript});
      this.#hasSegments = false;
    }
  }

  #add({start, end, text, speaker}) {
    if (text.trim()) addSegment({start, end, text: text.trim(), speaker});
    this.#show("", "");
  }

  #show(settled, pending) {
    this.#settled = settled;
    followGrowth(() => $("caption").replaceChildren(settled, make("i", {}, ` ${pending}`)));
  }
}

async function listen() {
  await showModels();  // A socket cannot say that the key is wrong.
  const microphone = await openMicrophone();
  const hex = [...apiKey()].map(each => each.charCodeAt(0).toString(16)).join("");
  const keys = hex ? [`pinna-hex-api-key.${hex}`] : [];
  const socket = new WebSocket(new URL("v1/realtime", location).href.replace("http", "ws"), ["realtime", ...keys]);
  const send = (type, members) => socket.send(JSON.stringify({type, ...members}));
  // The server takes the events in order, so it has given all the words once it answers the clear.
  const signal = beginJob("microphone", null, "Stop", () => {
    if (socket.readyState !== WebSocket.OPEN) return failJob("it was cancelled", false);
    $("stop").disabled = true;
    microphone.release();
    send("input_audio_buffer.commit");
    send("input_audio_buffer.clear");
  });
  const {id} = draft, captions = new Captions();
  let fault = "the connection was lost", isListening = false;
  signal.onabort = () => {
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
    microphone.release();
  };
  socket.onclose = () => failJob(fault);
  socket.onopen = () =>
    send("session.update", {session: {audio: {input: {format: {rate: microphone.rate}, transcription: chosenSettings()}}}});
  socket.onmessage = ({data}) => {
    const event = JSON.parse(data);
    if (event.error && !isListening) return failJob(event.error.message);
    if (event.error) return say(`microphone: ${fault = event.error.message}`, true);
    if (event.type === "session.updated") {
      isListening = true;
      microphone.start(audio => send("input_audio_buffer.append", {audio}), file => draft?.id === id && attach(file));
      say("microphone: listening");
    }
    captions.take(event);
    if (event.type.endsWith(".cleared")) finishJob({...draft.transcript, ...captions.outcome});
  };
}

$("microphone").onclick = async () => {
  $("microphone").disabled = true;
  await listen().catch(error => say(`microphone: ${error.message}`, true));
  $("microphone").disabled = false;
};
