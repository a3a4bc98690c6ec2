"""TorchScript files, as users save them."""

import warnings

import torch
from torch.nn.utils import rnn


class Scaler(torch.nn.Module):
    """Several inputs and outputs, a layer that differs in training, and an error of its own."""

    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.tensor(2.0))
        self.dropout = torch.nn.Dropout(0.5)

    def forward(self, values, shift):
        if bool(values.min() < 0):
            raise ValueError("a value is negative")
        scaled = self.dropout(values) * self.scale + shift.unsqueeze(1)
        return scaled, {"total": values.sum(1)}


class Centre(torch.nn.Module):
    """Padding would change its result, and its trace names the device that it was made on."""

    def forward(self, values):
        steps = torch.arange(values.size(1), device=values.device)
        return values - values.mean(1, keepdim=True) + steps


class Where(torch.nn.Module):
    def forward(self, values):
        return values + (1 if values.device == torch.device("cpu") else 2)


class Packed(torch.nn.Module):
    """Its lengths must be on the host, and it multiplies an integer tensor by a Python number."""

    def __init__(self):
        super().__init__()
        self.lstm = torch.nn.LSTM(4, 4, batch_first=True)
        self.gru = torch.nn.GRU(4, 4, batch_first=True)

    def forward(self, values, lengths):
        values = values + torch.arange(values.size(1), device=values.device)[None, :, None] * 0.01
        packed = rnn.pack_padded_sequence(values, lengths.cpu(), True, enforce_sorted=False)
        return self.gru(rnn.pad_packed_sequence(self.lstm(packed)[0], True)[0])[0]


class Spectrum(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = torch.nn.BatchNorm1d(9)

    def forward(self, samples):
        window = torch.ones(16, device=samples.device)
        return self.norm(torch.stft(samples, 16, window=window, return_complex=True).abs())


class Rated(torch.nn.Module):
    def forward(self, samples, rate: int):
        return samples * rate


def make(root):
    folder = root / "modules"
    folder.mkdir()
    with warnings.catch_warnings(action="ignore"):
        torch.jit.script(Scaler().train()).save(folder / "scaler.pt")
        torch.jit.script(Where()).save(folder / "where.pt")
        torch.jit.script(Spectrum()).save(folder / "spectrum.pt")
        torch.jit.script(Rated()).save(folder / "rated.pt")
        packed = Packed().eval()
        example = (torch.ones(2, 5, 4), torch.tensor([4, 5]))
        torch.jit.trace(packed, example).save(folder / "packed.pt")
        packed(torch.ones(1, 3, 4), torch.tensor([3])).numpy().tofile(folder / "packed.f32")
        nested = torch.nn.Sequential(torch.nn.Sequential(Centre()))
        torch.jit.trace(nested, torch.ones(2, 5)).save(folder / "centre.pt")
    torch.save(Scaler().state_dict(), folder / "weights.pt")
