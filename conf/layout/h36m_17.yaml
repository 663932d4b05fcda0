# Human3.6M, as VideoPose3D, MotionBERT and most 2D-to-3D lifters write it.
name: h36m_17
joints: [
  hip_center, right_hip, right_knee, right_ankle, left_hip, left_knee, left_ankle, spine, thorax, neck, head,
  left_shoulder, left_elbow, left_wrist, right_shoulder, right_elbow, right_wrist,
]
bones: [
  [hip_center, spine], [spine, thorax], [thorax, neck], [neck, head], [thorax, left_shoulder],
  [left_shoulder, left_elbow], [left_elbow, left_wrist], [thorax, right_shoulder],
  [right_shoulder, right_elbow], [right_elbow, right_wrist], [hip_center, left_hip], [left_hip, left_knee],
  [left_knee, left_ankle], [hip_center, right_hip], [right_hip, right_knee], [right_knee, right_ankle],
]
pairs: [
  [left_hip, right_hip], [left_knee, right_knee], [left_ankle, right_ankle], [left_shoulder, right_shoulder],
  [left_elbow, right_elbow], [left_wrist, right_wrist],
]
derived:
  shoulder_center: [thorax]
  left_hand: [left_wrist]
  right_hand: [right_wrist]
  left_foot: [left_ankle]
  right_foot: [right_ankle]
