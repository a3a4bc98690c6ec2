// The choice of model, language, speakers and hotwords. The browser remembers each choice.

const LANGUAGES = `af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht
  hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd
  si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh`.split(/\s+/);
const languageNames = new Intl.DisplayNames("en", {type: "language"});

// A stored transcript may hold any text as its language.
function languageName(code) {
  try { return languageNames.of(code); } catch { return code; }
}

// A choice that is no longer offered is ignored.
function restoreChoice(field) {
  const value = recall("localStorage", field.id || field.name);
  if (value !== null && (!field.options || [...field.options].some(option => option.value === value))) field.value = value;
}

async function showModels(signal) {
  const models = await fetchModels(signal);
  $("model").replaceChildren(...models.map(({id}, at) => new Option(id, at ? id : "")));
  restoreChoice($("model"));
}

// The parameters that were chosen, by the server's names.
function chosenSettings() {
  const {keywords, ...single} = Object.fromEntries(new FormData($("settings")));
  const all = {...single, keywords: keywords.split(/[,\n，、]/).map(oneLine).filter(Boolean)};
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value.length));
}

$("language").append(...LANGUAGES.map(code => new Option(languageName(code), code)).sort((a, b) => a.text.localeCompare(b.text)));
for (let count = 2; count <= 12; ++count) $("speakers").add(new Option(`${count} speakers`, count));
for (const field of [...$("settings").elements, ...$("limits").elements, $("format"), $("threshold")]) {
  restoreChoice(field);
  field.addEventListener("input", () => remember("localStorage", field.id || field.name, field.value));
}
$("key").value = recall("sessionStorage", "key") ?? "";
