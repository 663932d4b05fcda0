# Azure Kinect Body Tracking, and Orbbec's Femto cameras.
name: azure_kinect_32
joints: [
  pelvis, spine_navel, spine_chest, neck, left_clavicle, left_shoulder, left_elbow, left_wrist, left_hand,
  left_hand_tip, left_thumb, right_clavicle, right_shoulder, right_elbow, right_wrist, right_hand,
  right_hand_tip, right_thumb, left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
  right_foot, head, nose, left_eye, left_ear, right_eye, right_ear,
]
bones: [
  [pelvis, spine_navel], [spine_navel, spine_chest], [spine_chest, neck], [neck, head], [head, nose],
  [nose, left_eye], [left_eye, left_ear], [nose, right_eye], [right_eye, right_ear],
  [spine_chest, left_clavicle], [left_clavicle, left_shoulder], [left_shoulder, left_elbow],
  [left_elbow, left_wrist], [left_wrist, left_hand], [left_hand, left_hand_tip],
  [spine_chest, right_clavicle], [right_clavicle, right_shoulder], [right_shoulder, right_elbow],
  [right_elbow, right_wrist], [right_wrist, right_hand], [right_hand, right_hand_tip],
  [left_wrist, left_thumb], [right_wrist, right_thumb], [pelvis, left_hip], [left_hip, left_knee],
  [left_knee, left_ankle], [left_ankle, left_foot], [pelvis, right_hip], [right_hip, right_knee],
  [right_knee, right_ankle], [right_ankle, right_foot],
]
pairs: [
  [left_clavicle, right_clavicle], [left_shoulder, right_shoulder], [left_elbow, right_elbow],
  [left_wrist, right_wrist], [left_hand, right_hand], [left_hand_tip, right_hand_tip],
  [left_thumb, right_thumb], [left_hip, right_hip], [left_knee, right_knee], [left_ankle, right_ankle],
  [left_foot, right_foot], [left_eye, right_eye], [left_ear, right_ear],
]
derived:
  hip_center: [pelvis]
  spine: [spine_navel]
  shoulder_center: [neck]
