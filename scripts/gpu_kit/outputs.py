"""Reads what the stages print. Each function returns a remark for the report, or raises Unexpected."""

from __future__ import annotations

import json
from typing import Any

from runner import Reader, Unexpected


def place_of(device: str | None) -> str:
    return f"on the {device.upper()}" if device else "only imported"


def describe_machine(text: str) -> str:
    host = json.loads(text)
    gpus = ", ".join(gpu["name"] for gpu in host["gpus"]) or "no GPU"
    return f"{gpus}; driver {host['driver'] or 'none'}; glibc {host['glibc']}"


def describe_check(check: dict[str, Any]) -> str:
    parts = [
        f"{each['name']} {each['version']} trained {place_of(each['models'][0]['device'])}"
        for each in check["frameworks"]
        if each["models"]
    ]
    parts += [
        f"{each['name']} {place_of(each['device']) if each['ok'] else 'did not run'}"
        for each in check["packages"]
    ]
    untested = dict.fromkeys(each["part"] for each in check["deep"] or [] if each["verdict"] == "not-tested")
    warnings = dict.fromkeys(each["cause"] for each in check["findings"] if each["severity"] == "warning")
    parts += [
        f"{title} {', '.join(names)}"
        for title, names in (("not tested:", untested), ("warnings:", warnings))
        if names
    ]
    return "; ".join(parts)


def check(text: str) -> str:
    return describe_check(json.loads(text))


def smoke_train(text: str) -> str:
    report = json.loads(text)
    versions = ", ".join(f"{name} {version}" for name, version in report["versions"].items())
    return f"{versions}; " + (
        "trained on the GPU" if report["gpu"] == "passed" else "the libraries were only loaded"
    )


def install(text: str) -> str:
    report = json.loads(text)["check"]
    return describe_check(report) if report else ""


def regenerated(text: str) -> str:
    (environment,) = json.loads(text)["environments"]
    if environment["changed"]:
        raise Unexpected("it has built another generation, although the machine is the same")
    return describe_check(environment["check"])


def added(package: str) -> Reader:
    def read(text: str) -> str:
        runs = [
            each for each in (json.loads(text)["check"] or {}).get("packages", []) if each["name"] == package
        ]
        return (
            ""
            if not runs
            else place_of(runs[0]["device"])
            if runs[0]["ok"]
            else "it needs a GPU to be imported"
        )

    return read


def training(has_gpu: bool) -> Reader:
    def read(text: str) -> str:
        run = json.loads(text.splitlines()[-1])
        losses = f"the loss went from {run['first_loss']:.3g} to {run['last_loss']:.3g}"
        if not run["is_from_environment"]:
            raise Unexpected("PyTorch came from outside the environment")
        if has_gpu and not run["gpu"]:
            raise Unexpected("PyTorch has trained on the CPU, although there is a GPU")
        if not run["last_loss"] < run["first_loss"] / 2:
            raise Unexpected(losses)
        return f"PyTorch {run['version']} trained on {run['gpu'] or 'the CPU'}; {losses}"

    return read


def verdict(wanted: str) -> Reader:
    def read(text: str) -> str:
        found = json.loads(text)["verdict"]
        if found != wanted:
            raise Unexpected(f"the verdict is {found}, and should be {wanted}")
        return f"the verdict is {found}"

    return read


def forward_compat(is_expected: bool) -> Reader:
    def read(text: str) -> str:
        is_used = json.loads(text)["forward_compat"] is not None
        if is_used != is_expected:
            raise Unexpected(f"NVIDIA's package was {'used' if is_used else 'not used'}, which is wrong here")
        return "it trains through NVIDIA's package" if is_used else "it trains without loading the package"

    return read
