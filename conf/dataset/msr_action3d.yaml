# MSR Action3D, real-world edition: 20 actions, 557 clips. Odd subjects train.
_target_: skelexp.datasets.msr_action3d.MSRAction3D
path: null  # a folder, searched at any depth; by default $SKELEXP_DATA, or else ./data
fps: null  # the frame rate, which the files do not give
joints: null  # keep only these, as in [head,left_wrist,right_wrist]
axes: null  # 2 leaves out the depth
