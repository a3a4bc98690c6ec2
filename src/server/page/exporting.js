// Saving and exporting. The server renders every format, so the files are those of `pinna convert`.

let previewing;

function download(content, extension) {
  const href = URL.createObjectURL(new Blob([content], {type: "application/octet-stream"}));
  const stem = draft.name.replace(/^.*[/\\]/, "").replace(/(?<=.)\.[^.]*$/, "");
  make("a", {href, download: `${stem}.${extension}`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Saving must work without the server too. The library reads the edited segments either way.
async function saveJson() {
  if (job) return;
  const json = JSON.stringify(draft);
  try {
    download((await convert(json, {format: "json"})).content, "json");
  } catch (error) {
    download(json, "json");
    say(`Saved without the server, since ${error.message}. The words are timed again when the file is opened.`);
  }
}

// Shows the start of the file and its faults. Returns the file, or nothing if it could not be made.
async function renderExport() {
  previewing?.abort();
  const {signal} = previewing = new AbortController();
  const format = $("format").value, hasCues = ["srt", "vtt"].includes(format);
  const report = (textContent, className) => Object.assign($("faults"), {textContent, className});
  $("limits").hidden = $("limits").disabled = !hasCues;
  const limits = [...new FormData($("export-form"))].filter(([, value]) => value);
  try {
    const {content, faults} = await convert(JSON.stringify(draft), [["format", format], ...limits], signal);
    $("preview").textContent = content.slice(0, 3000);
    report(faults ?? (hasCues ? "No cue breaks a limit." : ""), faults ? "failed" : "quiet");
    return {content, extension: format === "manifest" ? "jsonl" : format};
  } catch (error) {
    if (signal.aborted) return;
    $("preview").textContent = "";
    report(`It cannot be exported: ${error.message}`, "failed");
  }
}

function openExport() {
  if (job) return;
  $("preview").textContent = $("faults").textContent = "";
  $("export").showModal();
  renderExport();
}

$("save").onclick = saveJson;
$("open-export").onclick = openExport;
$("export-form").oninput = renderExport;
onSubmit($("export-form"), async () => {
  const file = await renderExport();
  if (file) download(file.content, file.extension);
});
