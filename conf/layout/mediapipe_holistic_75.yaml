# MediaPipe Holistic without its face: mediapipe_33, then the left and right hand.
name: mediapipe_holistic_75
joints: [
  nose, left_eye_inner, left_eye, left_eye_outer, right_eye_inner, right_eye, right_eye_outer, left_ear,
  right_ear, mouth_left, mouth_right, left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist,
  right_wrist, left_pinky, right_pinky, left_index, right_index, left_thumb, right_thumb, left_hip, right_hip,
  left_knee, right_knee, left_ankle, right_ankle, left_heel, right_heel, left_foot_index, right_foot_index,
  left_hand_wrist, left_hand_thumb_cmc, left_hand_thumb_mcp, left_hand_thumb_ip, left_hand_thumb_tip,
  left_hand_index_mcp, left_hand_index_pip, left_hand_index_dip, left_hand_index_tip, left_hand_middle_mcp,
  left_hand_middle_pip, left_hand_middle_dip, left_hand_middle_tip, left_hand_ring_mcp, left_hand_ring_pip,
  left_hand_ring_dip, left_hand_ring_tip, left_hand_pinky_mcp, left_hand_pinky_pip, left_hand_pinky_dip,
  left_hand_pinky_tip, right_hand_wrist, right_hand_thumb_cmc, right_hand_thumb_mcp, right_hand_thumb_ip,
  right_hand_thumb_tip, right_hand_index_mcp, right_hand_index_pip, right_hand_index_dip,
  right_hand_index_tip, right_hand_middle_mcp, right_hand_middle_pip, right_hand_middle_dip,
  right_hand_middle_tip, right_hand_ring_mcp, right_hand_ring_pip, right_hand_ring_dip, right_hand_ring_tip,
  right_hand_pinky_mcp, right_hand_pinky_pip, right_hand_pinky_dip, right_hand_pinky_tip,
]
bones: [
  [hip_center, spine], [spine, shoulder_center], [shoulder_center, nose], [nose, left_eye_inner],
  [left_eye_inner, left_eye], [left_eye, left_eye_outer], [left_eye_outer, left_ear], [nose, right_eye_inner],
  [right_eye_inner, right_eye], [right_eye, right_eye_outer], [right_eye_outer, right_ear],
  [nose, mouth_left], [nose, mouth_right], [shoulder_center, left_shoulder], [left_shoulder, left_elbow],
  [left_elbow, left_wrist], [left_wrist, left_index], [shoulder_center, right_shoulder],
  [right_shoulder, right_elbow], [right_elbow, right_wrist], [right_wrist, right_index],
  [left_pinky, left_wrist], [left_wrist, left_thumb], [right_pinky, right_wrist], [right_wrist, right_thumb],
  [hip_center, left_hip], [left_hip, left_knee], [left_knee, left_ankle], [left_ankle, left_foot_index],
  [hip_center, right_hip], [right_hip, right_knee], [right_knee, right_ankle],
  [right_ankle, right_foot_index], [left_ankle, left_heel], [right_ankle, right_heel],
  [left_wrist, left_hand_wrist], [left_hand_wrist, left_hand_thumb_cmc],
  [left_hand_thumb_cmc, left_hand_thumb_mcp], [left_hand_thumb_mcp, left_hand_thumb_ip],
  [left_hand_thumb_ip, left_hand_thumb_tip], [left_hand_wrist, left_hand_index_mcp],
  [left_hand_index_mcp, left_hand_index_pip], [left_hand_index_pip, left_hand_index_dip],
  [left_hand_index_dip, left_hand_index_tip], [left_hand_wrist, left_hand_middle_mcp],
  [left_hand_middle_mcp, left_hand_middle_pip], [left_hand_middle_pip, left_hand_middle_dip],
  [left_hand_middle_dip, left_hand_middle_tip], [left_hand_wrist, left_hand_ring_mcp],
  [left_hand_ring_mcp, left_hand_ring_pip], [left_hand_ring_pip, left_hand_ring_dip],
  [left_hand_ring_dip, left_hand_ring_tip], [left_hand_wrist, left_hand_pinky_mcp],
  [left_hand_pinky_mcp, left_hand_pinky_pip], [left_hand_pinky_pip, left_hand_pinky_dip],
  [left_hand_pinky_dip, left_hand_pinky_tip], [right_wrist, right_hand_wrist],
  [right_hand_wrist, right_hand_thumb_cmc], [right_hand_thumb_cmc, right_hand_thumb_mcp],
  [right_hand_thumb_mcp, right_hand_thumb_ip], [right_hand_thumb_ip, right_hand_thumb_tip],
  [right_hand_wrist, right_hand_index_mcp], [right_hand_index_mcp, right_hand_index_pip],
  [right_hand_index_pip, right_hand_index_dip], [right_hand_index_dip, right_hand_index_tip],
  [right_hand_wrist, right_hand_middle_mcp], [right_hand_middle_mcp, right_hand_middle_pip],
  [right_hand_middle_pip, right_hand_middle_dip], [right_hand_middle_dip, right_hand_middle_tip],
  [right_hand_wrist, right_hand_ring_mcp], [right_hand_ring_mcp, right_hand_ring_pip],
  [right_hand_ring_pip, right_hand_ring_dip], [right_hand_ring_dip, right_hand_ring_tip],
  [right_hand_wrist, right_hand_pinky_mcp], [right_hand_pinky_mcp, right_hand_pinky_pip],
  [right_hand_pinky_pip, right_hand_pinky_dip], [right_hand_pinky_dip, right_hand_pinky_tip],
]
pairs: [
  [left_eye_inner, right_eye_inner], [left_eye, right_eye], [left_eye_outer, right_eye_outer],
  [left_ear, right_ear], [mouth_left, mouth_right], [left_shoulder, right_shoulder],
  [left_elbow, right_elbow], [left_wrist, right_wrist], [left_pinky, right_pinky], [left_index, right_index],
  [left_thumb, right_thumb], [left_hip, right_hip], [left_knee, right_knee], [left_ankle, right_ankle],
  [left_heel, right_heel], [left_foot_index, right_foot_index], [left_hand_wrist, right_hand_wrist],
  [left_hand_thumb_cmc, right_hand_thumb_cmc], [left_hand_thumb_mcp, right_hand_thumb_mcp],
  [left_hand_thumb_ip, right_hand_thumb_ip], [left_hand_thumb_tip, right_hand_thumb_tip],
  [left_hand_index_mcp, right_hand_index_mcp], [left_hand_index_pip, right_hand_index_pip],
  [left_hand_index_dip, right_hand_index_dip], [left_hand_index_tip, right_hand_index_tip],
  [left_hand_middle_mcp, right_hand_middle_mcp], [left_hand_middle_pip, right_hand_middle_pip],
  [left_hand_middle_dip, right_hand_middle_dip], [left_hand_middle_tip, right_hand_middle_tip],
  [left_hand_ring_mcp, right_hand_ring_mcp], [left_hand_ring_pip, right_hand_ring_pip],
  [left_hand_ring_dip, right_hand_ring_dip], [left_hand_ring_tip, right_hand_ring_tip],
  [left_hand_pinky_mcp, right_hand_pinky_mcp], [left_hand_pinky_pip, right_hand_pinky_pip],
  [left_hand_pinky_dip, right_hand_pinky_dip], [left_hand_pinky_tip, right_hand_pinky_tip],
]
derived:
  hip_center: [left_hip, right_hip]
  spine: [left_hip, right_hip, left_shoulder, right_shoulder]
  shoulder_center: [left_shoulder, right_shoulder]
  head: [nose]
  left_hand: [left_pinky, left_index]
  right_hand: [right_pinky, right_index]
  left_foot: [left_foot_index]
  right_foot: [right_foot_index]
