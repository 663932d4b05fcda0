# Synthetic clips of the six course activities. Needs no files.
_target_: skelexp.datasets.demo.Demo
path: null  # not used
seed: ${seed}
subjects: 10  # the first three fifths train
trials: 2  # clips of each activity by each subject
fps: null  # the frame rate, which the files do not give
joints: null  # keep only these, as in [head,left_wrist,right_wrist]
axes: null  # 2 leaves out the depth
