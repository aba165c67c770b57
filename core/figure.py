"""A chart as the plain dicts that Plotly's script draws. Plotly's Python classes cost more than a model's answer."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True, eq=False)
class Figure:
    """Keys are Plotly's, nested and without its underscore shorthand. Values may be arrays."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]
    frames: tuple[dict[str, Any], ...] = ()

    def with_layout(self, **changes: Any) -> "Figure":
        """A copy with these keys merged into its layout."""
        return replace(self, layout=_merged(self.layout, changes))

    def with_first_trace(self, **changes: Any) -> "Figure":
        """A copy with these keys merged into its first trace."""
        return replace(self, data=[_merged(self.data[0], changes), *self.data[1:]])

    def to_dict(self) -> dict[str, Any]:
        """The chart as Plotly takes it. Its traces, its layout and the dicts in that are the caller's to change."""
        spec: dict[str, Any] = {
            "data": [dict(trace) for trace in self.data],
            "layout": _merged({}, self.layout),
        }
        return spec | ({"frames": list(self.frames)} if self.frames else {})


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for key, value in new.items():
        merged[key] = _merged(old.get(key) or {}, value) if isinstance(value, dict) else value
    return merged
