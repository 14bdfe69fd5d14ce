"""Learns the slope of a line. As in many projects, requirements.txt does not list all that it imports."""

import torch
import yaml

settings = yaml.safe_load("steps: 200")
device = "cuda" if torch.cuda.is_available() else "cpu"
inputs = torch.linspace(0, 1, 8, device=device)[:, None]
model = torch.nn.Linear(1, 1).to(device)
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
for _ in range(settings["steps"]):
    optimizer.zero_grad()
    ((model(inputs) - 2 * inputs) ** 2).mean().backward()
    optimizer.step()
print("learnt the slope", round(model.weight.item(), 1))
