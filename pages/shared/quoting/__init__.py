"""The quote and the customer view, for both selling pages. A page supplies only its `Offer`."""
