"""Pictures of products, uploaded whole or stacked from a layer for each level."""

from core.kansei.pictures.album import Picture, Pictures, Place
from core.kansei.pictures.placing import Upload, places_in, review
from core.kansei.pictures.printing import cards

__all__ = ["Picture", "Pictures", "Place", "Upload", "cards", "places_in", "review"]
