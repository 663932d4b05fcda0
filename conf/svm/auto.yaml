# What suits the representation: least_squares for fusion, and rbf for the others.
# A search, or a value for C, gamma, their grids or multiclass, makes it rbf for fusion too.
defaults:
  - rbf
  - _self_

kernel: auto
