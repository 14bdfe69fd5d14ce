"""Trains a small network as a user's script would, with a worker process, and prints where it has run."""

import json
import sys
from pathlib import Path

import torch
from torch import nn


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    labels = torch.arange(512) % 2
    stripes = torch.tensor([1.0, -1.0]).repeat(16, 8)
    images = torch.stack([stripes, stripes.T])[labels].unsqueeze(1) + torch.randn(512, 1, 16, 16)
    batches = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(images, labels), 32, num_workers=1)
    layers = [nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
    model = nn.Sequential(*layers, nn.Linear(8 * 8 * 8, 2)).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    losses = []
    for _ in range(3):
        for inputs, targets in batches:
            loss = nn.functional.cross_entropy(model(inputs.to(device)), targets.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    result = {
        "version": torch.__version__,
        "gpu": torch.cuda.get_device_name() if device == "cuda" else None,
        "is_from_environment": Path(sys.prefix).resolve() in Path(torch.__file__).resolve().parents,
        "first_loss": losses[0],
        "last_loss": losses[-1],
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
