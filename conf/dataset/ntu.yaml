# NTU RGB+D, 60 or 120 actions, with the cross-subject split.
_target_: skelexp.datasets.ntu.NTU
path: null  # a folder, searched at any depth; by default $SKELEXP_DATA, or else ./data
activities: []  # action numbers to read, as in [8,9,43]; by default all
fps: null  # the frame rate, which the files do not give
people: main  # or pair, for the actions of two people
joints: null  # keep only these, as in [head,left_wrist,right_wrist]
axes: null  # 2 leaves out the depth
