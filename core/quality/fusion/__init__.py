"""From readings to fused masses: features, the SVMs and their exponents."""
