# Florence 3D Actions: 9 actions, 215 clips. Evaluated by leaving out each actor.
_target_: skelexp.datasets.florence.Florence
path: null  # a folder, searched at any depth; by default $SKELEXP_DATA, or else ./data
fps: null  # the frame rate, which the files do not give
joints: null  # keep only these, as in [head,left_wrist,right_wrist]
axes: null  # 2 leaves out the depth
