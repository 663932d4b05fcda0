"""Terminal text, plots and poses. Nothing here computes features or chooses a model."""
