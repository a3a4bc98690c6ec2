// Requests to the server, and its API key.

const apiKey = () => $("key").value.trim();
let keyPrompt;

// Resolves to whether a key was given. Requests that are refused together share one prompt.
function askForKey() {
  return keyPrompt ??= new Promise(resolve => {
    $("wrong-key").hidden = !apiKey();
    $("key").value = $("login").returnValue = "";
    $("login").showModal();
    $("login").onclose = () => {
      keyPrompt = null;
      if (!$("login").returnValue) $("key").value = "";
      remember("sessionStorage", "key", apiKey());
      resolve(Boolean(apiKey()));
    };
  });
}

// Unlike fetch, XMLHttpRequest reports an upload's progress.
function exchange(path, {body, signal, onUpload, onEvent}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", path);
    // Behind a proxy, the server may know this page by no other sign.
    request.setRequestHeader("X-Forwarded-Host", location.host);
    if (apiKey()) request.setRequestHeader("Authorization", `Bearer ${apiKey()}`);
    let read = 0;
    const takeEvents = () => {
      if (!onEvent || request.status !== 200) return;
      const lines = request.responseText.slice(read).split("\n").slice(0, -1);
      for (const line of lines) {
        read += line.length + 1;
        if (line.startsWith("data: {")) onEvent(JSON.parse(line.slice(6)));
      }
    };
    if (onUpload) request.upload.onprogress = ({loaded, total}) => onUpload(loaded / total);
    request.onprogress = takeEvents;
    request.onload = () => { takeEvents(); resolve(request); };
    request.onerror = () => reject(new Error("the connection to the server failed"));
    request.onabort = () => reject(new Error("it was cancelled"));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

// A proxy's error is not JSON.
function causeOf({responseText, status}) {
  try {
    return JSON.parse(responseText).error.message;
  } catch {
    return `the server answered with the status ${status}`;
  }
}

// Returns the finished request, or throws the server's message.
async function callServer(path, options = {}) {
  for (;;) {
    const request = await exchange(path, options);
    if (request.status === 200) return request;
    if (request.status !== 401 || !await askForKey()) throw new Error(causeOf(request));
  }
}

async function fetchModels(signal) {
  return JSON.parse((await callServer("v1/models", {signal})).responseText).data;
}

// Renders Pinna's JSON with the library's own renderers.
async function convert(json, parameters, signal) {
  const body = new Blob([json], {type: "application/json"});
  const request = await callServer(`v1/transcripts/convert?${new URLSearchParams(parameters)}`, {body, signal});
  return {content: request.responseText, faults: request.getResponseHeader("X-Pinna-Subtitle-Faults")};
}
