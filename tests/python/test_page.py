import base64
import json
import os
import subprocess
from pathlib import Path

import pytest
from common import SAMPLE, repeated
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from serving import command, eventually, serving

DROP = """const dataTransfer = new DataTransfer();
const bytes = Uint8Array.from(atob(arguments[0]), c => c.charCodeAt(0));
dataTransfer.items.add(new File([bytes], arguments[1]));
document.dispatchEvent(Object.assign(new Event("drop"), {dataTransfer}));"""
MARKUP = "<img src=x onerror=alert(1)>"
FORMATS = (".json", ".srt", ".txt")


@pytest.fixture
def browser(tmp_path):
    if "PINNA_TEST_BROWSER" not in os.environ:
        pytest.skip("PINNA_TEST_BROWSER names no folder with Firefox and geckodriver")
    (tmp_path / "downloads").mkdir()
    programs = Path(os.environ["PINNA_TEST_BROWSER"])
    options = webdriver.FirefoxOptions()
    options.binary_location = str(programs / "FirefoxApp/firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path / "downloads"))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("network.dns.forceResolve", "127.0.0.1")  # It calls no other host.
    options.set_preference("media.navigator.streams.fake", True)
    options.set_preference("media.navigator.permission.disabled", True)
    environment = os.environ | {"LD_LIBRARY_PATH": str(programs.with_name("lib"))}
    # Without a sound server, Firefox starts no AudioContext.
    socket = tmp_path / "sound"
    environment |= {"PULSE_SERVER": f"unix:{socket}", "XDG_RUNTIME_DIR": str(tmp_path)}
    words = [programs / "pulseaudio", "-n", "--exit-idle-time=-1", "-L", "module-null-sink", "-L"]
    words += [f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
    service = webdriver.FirefoxService(str(programs / "geckodriver"), env=environment)
    with subprocess.Popen(words, env=environment | {"HOME": str(tmp_path)}) as sound:
        try:
            with webdriver.Firefox(options, service) as driver:
                yield driver
        finally:
            sound.terminate()


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


class Page:
    def __init__(self, browser, folder, url):
        self.browser, self.folder, self.run = browser, folder, browser.execute_script
        browser.get(url)
        eventually(lambda: self.find("#start").is_displayed())

    def find(self, selector, index=0):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)[index]

    def all(self, selector, member="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])"
        return self.run(script, selector, member)

    def texts(self):
        return self.all(".text")

    def names(self):
        return self.all("#names input", "value")

    def marked(self, name):
        return self.run("return [...CSS.highlights.get(arguments[0]) ?? []].map(String)", name)

    def wait_for(self, status):
        eventually(lambda: status in self.find("#status").text)

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def chord(self, modifier, key):
        keys = webdriver.ActionChains(self.browser)
        keys.key_down(modifier).send_keys(key).key_up(modifier).perform()

    def type(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def select(self, row, words, *, only_cursor=False):
        start = self.texts()[row].index(words)
        end = start if only_cursor else start + len(words)
        self.run("select(arguments[0])", {"at": row, "from": start, "to": end})

    def drop(self, name, content):
        self.run(DROP, base64.b64encode(content).decode(), name)

    def open(self, transcript):
        self.drop("stored.json", json.dumps(transcript).encode())
        self.wait_for(": opened")

    def reload(self):
        self.browser.refresh()
        eventually(lambda: self.find("#editor").is_displayed())

    def downloaded(self):
        def whole():
            files = list((self.folder / "downloads").iterdir())
            return len(files) == 1 and files[0].suffix in FORMATS and files[0].stat().st_size

        eventually(whole)
        [file] = (self.folder / "downloads").iterdir()
        return file.rename(self.folder / file.name)

    def export(self, name):
        self.find("#open-export").click()
        self.choose("#format", name)
        self.find("#download").click()
        file = self.downloaded()
        self.find("#export .close").click()
        return file.read_text()


@pytest.fixture
def page(browser, tmp_path, server):
    return Page(browser, tmp_path, server.url)


def stored(*lines, **members):
    """Each line is a speaker and a text. A word lasts 0.4 s, and is doubtful if it ends in ~."""
    segments = []
    for number, (speaker, text) in enumerate(lines):
        words = [
            {
                "word": word.rstrip("~"),
                "start": round(4 * number + 0.4 * at, 3),
                "end": round(4 * number + 0.4 * (at + 1), 3),
                "probability": 0.2 if word.endswith("~") else 0.99,
                "speaker": speaker,
            }
            for at, word in enumerate(text.split())
        ]
        span = {"start": words[0]["start"], "end": words[-1]["end"], "speaker": speaker}
        segments.append(span | {"text": text.replace("~", ""), "avg_logprob": -0.1, "words": words})
    return {
        "file": "talk.wav",
        "duration": 4 * len(lines),
        "language": "en",
        "text": " ".join(segment["text"] for segment in segments),
        "segments": segments,
        "turns": [{key: each[key] for key in ("start", "end", "speaker")} for each in segments],
        "complete": True,
        "gaps": [],
    } | members


TALK = stored(
    ("Ann", "We met Jon~ on Monday."),
    ("Ann", "Did Jon like it? Yes he did."),
    ("Bob", "Jonas and jon were their~ too."),
)


def test_a_corrected_word_and_a_new_name_survive_a_reload_and_reach_the_subtitles(page, tmp_path):
    call = tmp_path / "call.wav"
    second_voice = "[1]aresample=16000,asetrate=12000,aresample=16000,atempo=1.3[low]"
    voices = f"[0]aresample=16000[high];{second_voice};[high][low]concat=v=0:a=1"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", SAMPLE, "-i", SAMPLE, "-filter_complex", voices, call],
        check=True,
    )
    page.choose("#speakers", "2")
    page.choose("#language", "en")
    page.find("#file").send_keys(str(call))
    page.wait_for("call.wav: done")
    assert page.names() == ["SPEAKER_00", "SPEAKER_01"]
    assert len({page.find("#names input", at).value_of_css_property("color") for at in (0, 1)}) == 2

    page.find(".speaker").click()
    page.type("Ann", Keys.ENTER)
    page.select(0, "welcome")
    page.type("bienvenue")
    page.reload()

    assert page.names() == ["Ann", "SPEAKER_01"]
    subtitles = page.export("srt")
    assert (tmp_path / "call.srt").exists()
    assert "and bienvenue to" in " ".join(subtitles.split())
    assert "Ann" in subtitles
    assert "SPEAKER_00" not in subtitles
    eventually(lambda: page.run("return player.duration > 20"))
    page.find("#undo").click()
    assert "welcome" in page.texts()[0]


def test_a_file_needs_the_key_and_gives_the_commands_own_output(browser, tmp_path):
    with serving("--api-key", "secret") as server:
        page = Page(browser, tmp_path, server.url)
        eventually(lambda: page.find("#key").is_displayed())
        page.type("wrong", Keys.ENTER)
        eventually(lambda: page.find("#wrong-key").is_displayed())
        page.type("secret", Keys.ENTER)
        eventually(lambda: "whisper-tiny" in page.find("#model").text)
        page.find("#file").send_keys(str(SAMPLE))
        page.wait_for("sample.mp3: done")
        assert " ".join(page.texts()) + "\n" == command()
        page.reload()
        assert page.export("srt") == command("--format", "srt")
        loaded = page.run("return performance.getEntriesByType('resource').map(e => e.name)")
        assert all(name.startswith((server.url, "blob:")) for name in loaded)


def test_damaged_and_unreadable_files_are_reported(page):
    page.drop("cut.wav", repeated(1)[:96044])
    page.wait_for("cut.wav: incomplete")
    page.reload()
    page.wait_for("cut.wav: incomplete")

    page.drop("notes.txt", b"no audio")
    page.wait_for("notes.txt: the file is not an audio")
    eventually(lambda: page.all("#drafts strong") == ["cut.wav"])


def test_the_settings_reach_the_server_and_are_remembered(page):
    page.choose("#language", "de")
    page.find("#hotwords").send_keys("Pinna, Lib Torch")
    page.browser.refresh()
    page.run("""const send = XMLHttpRequest.prototype.send;
    XMLHttpRequest.prototype.send = function (body) {
      if (body instanceof FormData) window.keywords = body.getAll("keywords");
      send.call(this, body);
    };""")
    page.drop("short.wav", repeated(1)[:64044])
    page.wait_for("short.wav: incomplete")
    assert "German" in page.all("#facts")[0]
    assert page.run("return window.keywords") == ["Pinna", "Lib Torch"]


@pytest.mark.parametrize("way", ["cancel", "reload"])
def test_an_interrupted_transcription_keeps_its_text_and_its_recording(page, tmp_path, way):
    (tmp_path / "long.wav").write_bytes(repeated(200))
    page.find("#file").send_keys(str(tmp_path / "long.wav"))
    eventually(lambda: page.texts() and 0 < page.find("#progress").get_property("position") < 1)
    if way == "cancel":
        page.find("#stop").click()
        page.wait_for("long.wav: incomplete; it was cancelled")
    page.reload()
    page.wait_for("long.wav: incomplete")
    assert "welcome" in page.texts()[0]
    assert json.loads(page.export("json"))["complete"] is False
    page.find("#again").click()
    assert page.find("#retry").text == "Transcribe long.wav"


def test_doubtful_words_are_marked_until_they_are_corrected(page):
    page.open(TALK)
    eventually(lambda: page.marked("doubtful") == ["Jon", "their"])
    page.chord(Keys.ALT, Keys.DOWN)
    page.chord(Keys.ALT, Keys.DOWN)
    page.type("there")
    assert page.texts()[2] == "Jonas and jon were there too."
    eventually(lambda: page.marked("doubtful") == ["Jon"])
    page.find("#next-doubt").click()
    assert page.run("return String(getSelection())") == "Jon"

    while page.find("#undo").is_enabled():
        page.chord(Keys.CONTROL, "z")
    eventually(lambda: page.marked("doubtful") == ["Jon", "their"])
    while page.find("#redo").is_enabled():
        page.chord(Keys.CONTROL, "y")
    assert page.texts()[2] == "Jonas and jon were there too."


def test_segments_are_split_reassigned_joined_and_searched(page):
    page.open(TALK)
    page.select(1, "Yes", only_cursor=True)
    page.chord(Keys.SHIFT, Keys.ENTER)
    page.find(".more", 2).click()
    page.find("#others button").click()
    page.select(1, "Did", only_cursor=True)
    page.type(Keys.BACKSPACE)
    page.chord(Keys.CONTROL, "h")
    page.type("jon")
    page.find("#replacement").send_keys("$& John")
    page.find("#replace-all").click()

    edited = json.loads(page.export("json"))
    assert [(each["start"], each["speaker"], each["text"]) for each in edited["segments"]] == [
        (0, "Ann", "We met $& John on Monday. Did $& John like it?"),
        (5.6, "Bob", "Yes he did."),
        (8, "Bob", "Jonas and $& John were their too."),
    ]
    page.find("#names input", 1).click()
    page.chord(Keys.CONTROL, "a")
    page.type("Ann", Keys.ENTER)
    assert page.names() == ["Ann"]
    page.find("#undo").click()
    assert page.names() == ["Ann", "Bob"]


def test_edited_text_stays_text_and_an_emptied_segment_is_left_out(page):
    page.open(TALK | {"file": MARKUP})
    page.select(0, "Jon")
    page.type(MARKUP)
    page.select(1, page.texts()[1])
    page.type(Keys.DELETE)
    page.find("#names input").send_keys(MARKUP, Keys.ENTER)
    page.reload()
    assert page.texts()[:2] == [f"We met {MARKUP} on Monday.", ""]
    assert "left out" in page.all(".text", "ariaPlaceholder")[1]
    assert page.export("txt").splitlines() == [
        f"Ann{MARKUP}: We met {MARKUP} on Monday.",
        "Bob: Jonas and jon were their too.",
    ]
    page.find("#home").click()
    eventually(lambda: page.all("#drafts strong") == [MARKUP])
    assert not page.all("img")


def test_missed_speech_can_be_typed_in(page):
    gaps = [{"start": start, "end": start + 1, "reason": "no_words"} for start in (2.5, 6.9)]
    warnings = [f"speech from {gap['start']} s to {gap['end']} s got no words" for gap in gaps]
    page.open(TALK | {"gaps": gaps, "warnings": warnings})
    page.find(".text", 1).click()
    page.type("Really?")
    edited = json.loads(page.export("json"))
    assert [each["start"] for each in edited["segments"]] == [0, 2.5, 4, 8]
    assert edited["segments"][1]["text"] == "Really?"
    assert (edited["gaps"], edited["warnings"]) == (gaps[1:], warnings[1:])


def test_json_that_lists_no_gaps_is_edited_and_saved_on_a_phone(page):
    heard = {"start": 1, "end": 2, "text": "Not in the text.", "alignment": "unscripted"}
    page.browser.set_window_size(450, 800)
    page.open({"segments": [{"start": 0, "end": 1, "text": "We met Jon."}, heard]})
    page.select(0, "Jon")
    page.type("John")
    page.reload()
    assert page.texts() == ["We met John."]
    assert "incomplete" not in page.find("#status").text
    page.find("#save").click()
    saved = json.loads(page.downloaded().read_text())
    assert [each["text"] for each in saved["segments"]] == ["We met John.", heard["text"]]


def test_the_export_takes_limits_and_counts_the_cues_that_break_them(page):
    page.open(TALK)
    page.find("#open-export").click()
    page.find("[name=max_cps]").send_keys("2")
    eventually(lambda: "failed" in page.all("#faults", "className"))
    assert "3 of 3" in page.find("#faults").text
    page.find("[name=max_cps]").send_keys("00")
    eventually(lambda: page.find("#faults").text == "No cue breaks a limit.")
    page.find("[name=max_lines]").send_keys("99")
    eventually(lambda: "cannot be exported" in page.find("#faults").text)


def test_saved_json_opens_again_and_foreign_json_changes_nothing(browser, tmp_path):
    with serving() as server:
        page = Page(browser, tmp_path, server.url)
        page.open(TALK)
        for foreign in b'{"results": []}', b"[1,", b"":
            page.find("#dismiss").click()
            page.drop("other.json", foreign)
            page.wait_for("other.json cannot be opened: ")
        page.select(0, "Jon")
        page.type("John")
    page.chord(Keys.CONTROL, "s")
    saved = page.downloaded()
    page.wait_for("Saved without the server")

    with serving() as server:
        page = Page(browser, tmp_path, server.url)
        content = saved.read_text()
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            saved.write_text(content + "\n\n", encoding, newline="\r\n")
            page.find("#stored").send_keys(str(saved))
            page.wait_for("talk.wav: opened")
            assert page.texts()[0] == "We met John on Monday."
            page.find("#dismiss").click()


def test_the_player_follows_clicks_and_keys_and_shows_a_picture(page, tmp_path):
    page.open(TALK)
    page.drop("other.wav", repeated(2))
    page.wait_for("wrong recording")
    assert not page.find("#player").is_displayed()
    film = tmp_path / "talk.webm"
    sources = ["-f", "lavfi", "-i", "testsrc=size=64x36:rate=2:duration=12", "-i", SAMPLE]
    subprocess.run(["ffmpeg", "-v", "error", *sources, "-c:v", "libvpx", film], check=True)
    page.find("#attach").send_keys(str(film))
    eventually(lambda: page.find("#player").is_displayed())

    def position():
        return pytest.approx(page.run("return player.currentTime"), abs=0.01)

    page.find("#next-doubt").click()
    assert position() == 0.8
    page.chord(Keys.CONTROL, ".")
    assert position() == 5.8
    page.chord(Keys.ALT, Keys.ENTER)
    assert page.run("return String(getSelection())") == "Yes"
    page.find(".text", 2).click()
    assert position() == 10

    page.select(1, "like")
    page.run("player.playbackRate = 0")
    page.chord(Keys.CONTROL, Keys.ENTER)
    eventually(lambda: page.marked("spoken") == ["like"])
    page.type(Keys.ESCAPE)
    assert page.run("return player.paused")


def test_two_tabs_share_their_edits(page):
    page.open(TALK)
    first, address = page.browser.current_window_handle, page.browser.current_url
    page.browser.switch_to.new_window()
    page.browser.get(address)
    eventually(page.texts)
    page.select(0, "Jon")
    page.type("John")
    page.browser.switch_to.window(first)
    eventually(lambda: "John" in page.texts()[0])


def test_a_failure_to_store_is_told_and_made_good(page):
    page.open(TALK)
    page.run("""window.commitAsUsual = IDBTransaction.prototype.commit;
    IDBTransaction.prototype.commit = IDBTransaction.prototype.abort;""")
    page.select(0, "Jon")
    page.type("John")
    page.wait_for("a reload would lose")
    page.run("IDBTransaction.prototype.commit = window.commitAsUsual")
    page.select(2, "their")
    page.type("there")
    page.reload()
    assert page.texts()[::2] == ["We met John on Monday.", "Jonas and jon were there too."]


RANDOM_EDITS = """let seed = 1;
const below = limit => (seed = seed * 48271 % 2147483647) % limit;
const texts = () => [...document.querySelectorAll(".text")].map(each => each.textContent);
const letters = () => texts().join("").replaceAll(" ", "");
const faults = [];
for (let step = 0; step < 400; ++step) {
  const at = below(texts().length), text = texts()[at], from = below(text.length + 1);
  const before = letters(), kind = below(6);
  if (kind === 0) splitAt({at, from});
  if (kind === 1) joinAt(at);
  if (kind < 2 && letters() !== before) faults.push(step);
  if (kind === 2) travel(below(3) ? -1 : 1);
  if (kind > 2) {
    select({at, from, to: Math.min(from + below(6), text.length)});
    document.execCommand("insertText", false, ["a ", " be", "日本", "c d e"][below(4)]);
  }
}
return faults;"""


def test_random_edits_are_exported_reloaded_and_undone_exactly(page):
    page.open(TALK)
    original = page.texts()
    assert page.run(RANDOM_EDITS) == []
    edited = page.texts()
    assert edited != original
    page.reload()
    assert page.texts() == edited
    segments = json.loads(page.export("json"))["segments"]
    assert [each["text"].split() for each in segments] == [t.split() for t in edited if t.strip()]
    times = [each[edge] for each in segments for edge in ("start", "end")]
    assert times == sorted(times)
    page.run("for (let step = 0; step < 400; ++step) travel(-1)")
    assert page.texts() == original


# Firefox's fake microphone gives only a tone, so the sample is played into its stream.
SPEAK = """const real = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
const bytes = Uint8Array.from(atob(arguments[0]), c => c.charCodeAt(0));
navigator.mediaDevices.getUserMedia = async wishes => {
  await real(wishes);
  const context = new AudioContext();
  const buffer = await context.decodeAudioData(bytes.buffer);
  const source = new AudioBufferSourceNode(context, {buffer, loop: true});
  const {stream} = source.connect(context.createMediaStreamDestination());
  source.start();
  return stream;
};"""


def test_the_microphone_gives_captions_and_then_a_draft(browser, tmp_path):
    with serving("--api-key", "s/e+c=, t", "--language", "en") as server:
        page = Page(browser, tmp_path, server.url)
        page.run(SPEAK, base64.b64encode(repeated(1)).decode())
        eventually(lambda: page.find("#key").is_displayed())
        page.type("s/e+c=, t", Keys.ENTER)
        page.find("#microphone").click()
        eventually(lambda: "welcome" in page.find("#transcript").text.lower())
        page.find("#stop").click()
        page.wait_for("microphone: done")
        eventually(lambda: page.run("return player.readyState"))
        assert "welcome" in page.export("srt").lower()
