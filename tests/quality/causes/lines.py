"""A synthetic line: old dies and hot barrels fail, and the current only follows the barrel."""

import numpy as np
import pandas as pd
from scipy.special import expit


def line(seed, runs=1_500):
    random = np.random.default_rng(seed)
    heat, age = random.normal(200, 10, runs), random.uniform(0, 100, runs)
    failed = random.random(runs) < expit(-4 + 3.5 * (age > 80) + 0.12 * (heat - 200))
    return pd.DataFrame(
        {
            "Die age": age.round(1),
            "Heat": heat.round(1),
            "Current": (30 + 0.1 * (heat - 200) + random.normal(0, 0.6, runs)).round(2),
            "Damp": random.normal(40, 5, runs).round(1),
            "Crew": random.choice(["Early", "Late", "Night"], runs),
            "Result": np.where(failed, "fail", "pass"),
        }
    )
