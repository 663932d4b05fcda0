# NiTE 2: OpenNI's joints in another order.
name: nite_15
joints: [
  head, neck, left_shoulder, right_shoulder, left_elbow, right_elbow, left_hand, right_hand, torso, left_hip,
  right_hip, left_knee, right_knee, left_foot, right_foot,
]
bones: [
  [hip_center, torso], [torso, neck], [neck, head], [neck, left_shoulder], [left_shoulder, left_elbow],
  [left_elbow, left_hand], [neck, right_shoulder], [right_shoulder, right_elbow], [right_elbow, right_hand],
  [hip_center, left_hip], [left_hip, left_knee], [left_knee, left_foot], [hip_center, right_hip],
  [right_hip, right_knee], [right_knee, right_foot],
]
pairs: [
  [left_shoulder, right_shoulder], [left_elbow, right_elbow], [left_hand, right_hand], [left_hip, right_hip],
  [left_knee, right_knee], [left_foot, right_foot],
]
derived:
  hip_center: [left_hip, right_hip]
  spine: [torso]
  shoulder_center: [neck]
  left_wrist: [left_hand]
  right_wrist: [right_hand]
  left_ankle: [left_foot]
  right_ankle: [right_foot]
