# JHMDB's puppet.
name: jhmdb_15
joints: [
  neck, belly, head, right_shoulder, left_shoulder, right_hip, left_hip, right_elbow, left_elbow, right_knee,
  left_knee, right_wrist, left_wrist, right_ankle, left_ankle,
]
bones: [
  [hip_center, belly], [belly, neck], [neck, head], [neck, left_shoulder], [left_shoulder, left_elbow],
  [left_elbow, left_wrist], [neck, right_shoulder], [right_shoulder, right_elbow], [right_elbow, right_wrist],
  [hip_center, left_hip], [left_hip, left_knee], [left_knee, left_ankle], [hip_center, right_hip],
  [right_hip, right_knee], [right_knee, right_ankle],
]
pairs: [
  [left_shoulder, right_shoulder], [left_hip, right_hip], [left_elbow, right_elbow], [left_knee, right_knee],
  [left_wrist, right_wrist], [left_ankle, right_ankle],
]
derived:
  hip_center: [left_hip, right_hip]
  spine: [belly]
  shoulder_center: [neck]
  left_hand: [left_wrist]
  right_hand: [right_wrist]
  left_foot: [left_ankle]
  right_foot: [right_ankle]
