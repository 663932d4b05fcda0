kernel: rbf
C: auto             # a number, or auto: chosen on the grid by validation
gamma: auto
# For the next four, auto is what suits the representation.
log2_C: auto        # the grid as [first,last,step]; usually [-5,15,2]
log2_gamma: auto    # usually [-15,3,2]
scaling: auto       # sqrt (usual), minmax (to -1..1, as svm-scale does), standard or none
multiclass: auto    # ovo (usual; LIBSVM's pairwise vote) or ovr (one against the rest)
class_weight: auto  # balanced, null (none), or factors on C by activity number; auto: balanced for unbalanced data
memory_mb: 1024     # a Gram matrix that needs more gives way to LIBSVM's kernel cache
