method: least_squares
ridge: auto         # a number, or auto: chosen on the grid by validation
gamma: auto
# For the next three, auto is what suits the representation.
log2_ridge: auto    # the grid as [first,last,step]; usually [-9,-3,3]
log2_gamma: auto    # usually three values around the inverse of the clips' mean squared distance
scaling: auto       # sqrt (usual), minmax, standard or none
class_weight: auto  # balanced, null (none), or factors by activity number; auto: balanced for unbalanced data
landmarks: 5000     # past this many clips, a low-rank solution rests on this many of them
