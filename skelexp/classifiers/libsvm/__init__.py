"""The only code that touches LIBSVM. Only ``training`` loads it; predicting does not."""
