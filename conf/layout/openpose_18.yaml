# OpenPose's COCO model.
name: openpose_18
joints: [
  nose, neck, right_shoulder, right_elbow, right_wrist, left_shoulder, left_elbow, left_wrist, right_hip,
  right_knee, right_ankle, left_hip, left_knee, left_ankle, right_eye, left_eye, right_ear, left_ear,
]
bones: [
  [hip_center, spine], [spine, neck], [neck, nose], [nose, left_eye], [left_eye, left_ear], [nose, right_eye],
  [right_eye, right_ear], [neck, left_shoulder], [left_shoulder, left_elbow], [left_elbow, left_wrist],
  [neck, right_shoulder], [right_shoulder, right_elbow], [right_elbow, right_wrist], [hip_center, left_hip],
  [left_hip, left_knee], [left_knee, left_ankle], [hip_center, right_hip], [right_hip, right_knee],
  [right_knee, right_ankle],
]
pairs: [
  [left_shoulder, right_shoulder], [left_elbow, right_elbow], [left_wrist, right_wrist],
  [left_hip, right_hip], [left_knee, right_knee], [left_ankle, right_ankle], [left_eye, right_eye],
  [left_ear, right_ear],
]
derived:
  hip_center: [left_hip, right_hip]
  spine: [left_hip, right_hip, left_shoulder, right_shoulder]
  shoulder_center: [neck]
  head: [nose]
  left_hand: [left_wrist]
  right_hand: [right_wrist]
  left_foot: [left_ankle]
  right_foot: [right_ankle]
