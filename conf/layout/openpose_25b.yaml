# OpenPose's BODY_25B model, which Pose2Sim uses.
name: openpose_25b
joints: [
  nose, left_eye, right_eye, left_ear, right_ear, left_shoulder, right_shoulder, left_elbow, right_elbow,
  left_wrist, right_wrist, left_hip, right_hip, left_knee, right_knee, left_ankle, right_ankle, neck,
  head_top, left_big_toe, left_small_toe, left_heel, right_big_toe, right_small_toe, right_heel,
]
bones: [
  [hip_center, spine], [spine, shoulder_center], [shoulder_center, neck], [neck, nose], [nose, head_top],
  [nose, left_eye], [left_eye, left_ear], [nose, right_eye], [right_eye, right_ear],
  [shoulder_center, left_shoulder], [left_shoulder, left_elbow], [left_elbow, left_wrist],
  [shoulder_center, right_shoulder], [right_shoulder, right_elbow], [right_elbow, right_wrist],
  [hip_center, left_hip], [left_hip, left_knee], [left_knee, left_ankle], [hip_center, right_hip],
  [right_hip, right_knee], [right_knee, right_ankle], [left_ankle, left_big_toe],
  [left_big_toe, left_small_toe], [right_ankle, right_big_toe], [right_big_toe, right_small_toe],
  [left_ankle, left_heel], [right_ankle, right_heel],
]
pairs: [
  [left_eye, right_eye], [left_ear, right_ear], [left_shoulder, right_shoulder], [left_elbow, right_elbow],
  [left_wrist, right_wrist], [left_hip, right_hip], [left_knee, right_knee], [left_ankle, right_ankle],
  [left_big_toe, right_big_toe], [left_small_toe, right_small_toe], [left_heel, right_heel],
]
derived:
  hip_center: [left_hip, right_hip]
  spine: [left_hip, right_hip, left_shoulder, right_shoulder]
  shoulder_center: [left_shoulder, right_shoulder]
  head: [nose]
  left_hand: [left_wrist]
  right_hand: [right_wrist]
  left_foot: [left_big_toe]
  right_foot: [right_big_toe]
