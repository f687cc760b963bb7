"""Fit yield against rainfall, and log the loss of each step."""

import numpy as np
from tensorboardX import SummaryWriter


def fit(rainfall, harvest, logdir, steps=50):
    rainfall, harvest, slope = np.asarray(rainfall), np.asarray(harvest), 0.0
    with SummaryWriter(str(logdir), flush_secs=0.05) as writer:
        for step in range(steps):
            error = slope * rainfall - harvest
            slope -= 0.1 * np.mean(error * rainfall)
            writer.add_scalar("loss", np.mean(error**2), step)
    return slope
