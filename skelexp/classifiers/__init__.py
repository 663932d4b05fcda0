"""From feature vectors to labels: one interface, its members, and the kernels and scaling that they share."""
