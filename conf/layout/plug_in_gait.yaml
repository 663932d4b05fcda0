# Vicon's Plug-in Gait markers, in their usual order: LFHD, RFHD, LBHD, RBHD, C7, T10, CLAV, STRN, RBAK, LSHO...
name: plug_in_gait
joints: [
  left_front_head, right_front_head, left_back_head, right_back_head, c7, t10, clavicle, sternum, scapula,
  left_shoulder, left_upper_arm, left_elbow, left_forearm, left_wrist_a, left_wrist_b, left_hand,
  right_shoulder, right_upper_arm, right_elbow, right_forearm, right_wrist_a, right_wrist_b, right_hand,
  left_asis, right_asis, left_psis, right_psis, left_thigh, left_knee, left_tibia, left_ankle, left_heel,
  left_toe, right_thigh, right_knee, right_tibia, right_ankle, right_heel, right_toe,
]
bones: [
  [hip_center, spine], [spine, shoulder_center], [shoulder_center, head], [shoulder_center, left_shoulder],
  [left_shoulder, left_elbow], [left_elbow, left_wrist], [left_wrist, left_hand],
  [shoulder_center, right_shoulder], [right_shoulder, right_elbow], [right_elbow, right_wrist],
  [right_wrist, right_hand], [hip_center, left_hip], [left_hip, left_knee], [left_knee, left_ankle],
  [left_ankle, left_toe], [hip_center, right_hip], [right_hip, right_knee], [right_knee, right_ankle],
  [right_ankle, right_toe], [left_ankle, left_heel], [right_ankle, right_heel],
]
pairs: [
  [left_front_head, right_front_head], [left_back_head, right_back_head], [left_shoulder, right_shoulder],
  [left_upper_arm, right_upper_arm], [left_elbow, right_elbow], [left_forearm, right_forearm],
  [left_wrist_a, right_wrist_a], [left_wrist_b, right_wrist_b], [left_hand, right_hand],
  [left_asis, right_asis], [left_psis, right_psis], [left_thigh, right_thigh], [left_knee, right_knee],
  [left_tibia, right_tibia], [left_ankle, right_ankle], [left_heel, right_heel], [left_toe, right_toe],
]
derived:
  hip_center: [left_asis, right_asis, left_psis, right_psis]
  spine: [t10, sternum]
  shoulder_center: [c7, clavicle]
  head: [left_front_head, right_front_head, left_back_head, right_back_head]
  left_wrist: [left_wrist_a, left_wrist_b]
  right_wrist: [right_wrist_a, right_wrist_b]
  left_hip: [left_asis, left_psis]
  right_hip: [right_asis, right_psis]
  left_foot: [left_toe]
  right_foot: [right_toe]
