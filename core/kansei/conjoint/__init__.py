"""Part-worths: their fit by least squares or a swarm, their intervals, and what they say of the panel."""
