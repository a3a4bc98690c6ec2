"""The three speaker models. Each is imported without the rest of its package, which needs more."""

import importlib.util
import itertools
import sys
import types
from collections import defaultdict

import kaldi_native_fbank
import numpy as np
import torch
from common import randomized, signal, write_json

CLIP, CHUNK = 25_600, 160_000


def stand_in(name, **members):
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)


def without_start_up(package):
    stand_in(package, __path__=importlib.util.find_spec(package).submodule_search_locations)


def resemblyzer(samples):
    stand_in("webrtcvad")
    stand_in("scipy.ndimage.morphology", binary_dilation=None)
    from resemblyzer import VoiceEncoder, audio

    mels = torch.from_numpy(audio.wav_to_mel_spectrogram(samples)[None, :160])
    # Pinna subtracts steady noise, and averages seven late steps where Resemblyzer takes the last.
    mels = (mels - 4 * mels.sort(1).values[:, 15:16]).clamp(min=0)
    encoder = VoiceEncoder("cpu", verbose=False)
    return encoder.linear(encoder.lstm(mels)[0][:, 99::10]).relu().mean(1)


def campplus(samples, file):
    from funasr.models.campplus.model import CAMPPlus

    model = randomized(CAMPPlus(), torch.float32)
    for name, buffer in model.named_buffers():
        if "running" in name:
            buffer.uniform_(*((0.8, 1.6) if "var" in name else (-0.3, 0.3)))
    torch.save(model.state_dict(), file)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    banks = kaldi_native_fbank.OnlineFbank(options)
    banks.accept_waveform(16000, samples.tolist())
    frames = torch.tensor(np.array([banks.get_frame(i) for i in range(banks.num_frames_ready)]))
    return model((frames - frames.mean(0))[None])


class PyannoteModel(torch.nn.Module):
    """What PyanNet uses of pyannote's Lightning module."""

    specifications = types.SimpleNamespace(powerset=True, num_powerset_classes=7)
    default_activation = torch.nn.Identity

    def __init__(self, **_):
        super().__init__()

    def save_hyperparameters(self, *names):
        given = sys._getframe(1).f_locals
        self.hparams = types.SimpleNamespace(**{name: given[name] for name in names})


def pyannet(samples, file):
    for package in ["", ".utils", ".models.segmentation"]:
        without_start_up("pyannote.audio" + package)
    stand_in("pyannote.audio.core.model", Model=PyannoteModel)
    stand_in("pyannote.audio.core.task", Task=None)
    stand_in("pyannote.core.utils.generators", pairwise=itertools.pairwise)
    from pyannote.audio.models.segmentation.PyanNet import PyanNet

    model = PyanNet(lstm={"num_layers": 4})
    model.build()
    bank = model.sincnet.conv1d[0].filterbank
    edges = bank.low_hz_.clone(), bank.band_hz_.clone()
    randomized(model, torch.float32)
    bank.low_hz_[:], bank.band_hz_[:] = edges
    # The released file also holds objects of other classes.
    extras = {"version": torch.__version__, "task": defaultdict(list)}
    torch.save({"state_dict": model.state_dict(), "pyannote.audio": extras}, file)
    return model(torch.from_numpy(samples)[None, None])


def make(root):
    folder = root / "speakers"
    folder.mkdir()
    samples = signal(480_000)
    expected = {
        "resemblyzer": resemblyzer(samples[:CLIP]).flatten().tolist(),
        "campplus": campplus(samples[:CLIP], folder / "campplus_cn_common.bin").flatten().tolist(),
        "pyannet": pyannet(samples[:CHUNK], folder / "pytorch_model.bin").flatten().tolist(),
    }
    write_json(folder / "expected.json", expected)
