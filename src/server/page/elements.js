// Small helpers for elements and messages. Text enters the page only as text, never as markup.

const $ = id => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(text, failed = false) {
  Object.assign($("status"), {textContent: text, className: failed ? "failed" : ""});
}

// Tells a screen reader what others can already see.
function announce(text) {
  $("announcement").textContent = text;
}

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(Math.floor);
  const padded = number => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}

const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

function onSubmit(form, action) {
  form.onsubmit = event => { event.preventDefault(); action(); };
}

// The input is emptied, so that choosing the same file again counts as a change.
function onFile(input, action) {
  input.onchange = () => {
    const [file] = input.files;
    input.value = "";
    if (file) action(file);
  };
}

for (const button of document.querySelectorAll("dialog .close")) {
  button.onclick = () => button.closest("dialog").close("");
}
$("dismiss").onclick = () => say("");
