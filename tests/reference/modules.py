"""TorchScript files, as users save them."""

import warnings

import torch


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


def make(root):
    folder = root / "modules"
    folder.mkdir()
    with warnings.catch_warnings(action="ignore"):
        torch.jit.script(Scaler().train()).save(folder / "scaler.pt")
        torch.jit.script(Where()).save(folder / "where.pt")
        nested = torch.nn.Sequential(torch.nn.Sequential(Centre()))
        torch.jit.trace(nested, torch.ones(2, 5)).save(folder / "centre.pt")
    torch.save(Scaler().state_dict(), folder / "weights.pt")
