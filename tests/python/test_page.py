import base64
import os
import subprocess
from pathlib import Path

import pytest
from common import SAMPLE, repeated
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from serving import command, eventually, serving

DROP = """const files = new DataTransfer();
const bytes = Uint8Array.from(atob(arguments[0]), c => c.charCodeAt(0));
files.items.add(new File([bytes], arguments[1]));
document.dispatchEvent(Object.assign(new Event("drop"), {dataTransfer: files}));"""


@pytest.fixture
def browser(tmp_path):
    if "PINNA_TEST_BROWSER" not in os.environ:
        pytest.skip("PINNA_TEST_BROWSER names no folder with Firefox and geckodriver")
    programs = Path(os.environ["PINNA_TEST_BROWSER"])
    options = webdriver.FirefoxOptions()
    options.binary_location = str(programs / "FirefoxApp/firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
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


def test_a_dropped_file_becomes_words_to_click_and_subtitles(browser, tmp_path):
    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    def wait_for_status(text):
        eventually(lambda: text in find("#status")[0].text)

    with serving("--api-key", "secret") as server:
        browser.get(server.url)
        find("#file")[0].send_keys(str(SAMPLE))
        wait_for_status("API key")
        find("#key")[0].send_keys("secret", Keys.ENTER)
        wait_for_status("sample.mp3: done")
        assert " ".join(word.text for word in find("#transcript span")) + "\n" == command()
        browser.find_element(By.LINK_TEXT, "Download srt").click()
        saved = tmp_path / "sample.srt"
        eventually(lambda: saved.exists() and saved.read_text() == command("--format", "srt"))

        name = "<img src=x onerror=alert(1)>.wav"
        browser.execute_script(DROP, base64.b64encode(repeated(4)).decode(), name)
        wait_for_status(name + ": done")
        browser.execute_script("player.play = async () => { window.played = player.currentTime }")
        word = find("#transcript span")[-3]
        word.click()
        assert browser.execute_script("return played") == pytest.approx(
            word.get_property("start"), abs=0.01
        )
        assert word.get_property("start") > 20

        browser.execute_script(
            "addSegment({delta: '<b>a</b> <i>', start: 0, words: [{word: '<b>a</b>'}]})"
        )
        assert find("#transcript p")[-1].text.endswith("<b>a</b> <i>")
        assert not find("img, b, i")
        assert all(
            entry["name"].startswith((server.url, "blob:"))
            for entry in browser.execute_script("return performance.getEntriesByType('resource')")
        )
        find("#speakers")[0].click()
        find("#file")[0].send_keys(str(SAMPLE))
        wait_for_status("sample.mp3: done")
        [name] = find("#transcript b")
        assert name.text == "SPEAKER_00"
        assert name.value_of_css_property("color") != find("h1")[0].value_of_css_property("color")

        browser.execute_script(DROP, base64.b64encode(repeated(1)[:96044]).decode(), "cut.wav")
        wait_for_status("cut.wav: incomplete")

        browser.execute_script(DROP, "bm8gYXVkaW8=", "notes.txt")
        wait_for_status("notes.txt: the file is not an audio")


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


def test_the_microphone_gives_captions(browser):
    def text_of(name):
        return browser.find_element(By.ID, name).text

    with serving("--api-key", "s/e+c=, t", "--language", "en") as server:
        browser.get(server.url)
        browser.execute_script(SPEAK, base64.b64encode(repeated(1)).decode())
        browser.find_element(By.ID, "microphone").click()
        eventually(lambda: "API key" in text_of("status"))
        browser.find_element(By.ID, "key").send_keys("s/e+c=, t", Keys.ENTER)
        eventually(lambda: "welcome" in text_of("transcript").lower())
        browser.find_element(By.ID, "microphone").click()
        eventually(lambda: text_of("status") == "microphone: done")
