"""Whether a line still behaves as it did in the rows that a model was fitted on."""

from core.drift.alarms import Alarm, miss_alarms, sensor_alarms
from core.drift.baseline import Baseline
from core.drift.figures import miss_section, sensor_section

__all__ = ["Alarm", "Baseline", "miss_alarms", "miss_section", "sensor_alarms", "sensor_section"]
