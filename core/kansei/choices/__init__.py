"""Choice surveys: reading them, and the hierarchical Bayes logit that learns from them."""
