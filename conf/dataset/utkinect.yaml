# UTKinect-Action3D: 10 actions, 199 clips. Odd subjects train.
_target_: skelexp.datasets.utkinect.UTKinect
path: null  # a folder, searched at any depth; by default $SKELEXP_DATA, or else ./data
fps: null  # the frame rate, which the files do not give
joints: null  # keep only these, as in [head,left_wrist,right_wrist]
axes: null  # 2 leaves out the depth
annotations: null  # actionLabel.txt judges a run by its timelines; none learns from the cut clips alone
