# Six activities of MSR Daily Activity 3D, split by the Train and Test folders.
_target_: skelexp.datasets.course.Course
path: null  # a folder, searched at any depth; by default $SKELEXP_DATA, or else ./data
fps: null  # the frame rate, which the files do not give
joints: null  # keep only these, as in [head,left_wrist,right_wrist]
axes: null  # 2 leaves out the depth
