"""The three regressions (Gaussian process, the paper's LSSVR, least squares) and their forecasts."""
