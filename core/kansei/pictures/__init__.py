"""Pictures of products, uploaded whole or stacked from a layer for each level."""

from core.kansei.pictures.album import Pictures

__all__ = ["Pictures"]
