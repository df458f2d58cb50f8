"""Runs the real commands, and reads what they leave behind."""

import subprocess

import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def run(folder, *command, succeeds=True):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, timeout=300)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def write_config(folder, config):
    (folder / "config.yaml").write_text(yaml.dump(config))
    return folder / "config.yaml"


def scalars(behavior_folder):
    """TensorBoard's series by name, each as {step: value}."""
    events = EventAccumulator(str(behavior_folder)).Reload()
    return {tag: {event.step: event.value for event in events.Scalars(tag)} for tag in events.Tags()["scalars"]}
