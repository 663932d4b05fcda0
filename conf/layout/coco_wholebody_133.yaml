# COCO-WholeBody: coco_17, the feet, 68 points of the face, then the left and right hand.
name: coco_wholebody_133
joints: [
  nose, left_eye, right_eye, left_ear, right_ear, left_shoulder, right_shoulder, left_elbow, right_elbow,
  left_wrist, right_wrist, left_hip, right_hip, left_knee, right_knee, left_ankle, right_ankle, left_big_toe,
  left_small_toe, left_heel, right_big_toe, right_small_toe, right_heel, face_0, face_1, face_2, face_3,
  face_4, face_5, face_6, face_7, face_8, face_9, face_10, face_11, face_12, face_13, face_14, face_15,
  face_16, face_17, face_18, face_19, face_20, face_21, face_22, face_23, face_24, face_25, face_26, face_27,
  face_28, face_29, face_30, face_31, face_32, face_33, face_34, face_35, face_36, face_37, face_38, face_39,
  face_40, face_41, face_42, face_43, face_44, face_45, face_46, face_47, face_48, face_49, face_50, face_51,
  face_52, face_53, face_54, face_55, face_56, face_57, face_58, face_59, face_60, face_61, face_62, face_63,
  face_64, face_65, face_66, face_67, left_hand_wrist, left_hand_thumb_cmc, left_hand_thumb_mcp,
  left_hand_thumb_ip, left_hand_thumb_tip, left_hand_index_mcp, left_hand_index_pip, left_hand_index_dip,
  left_hand_index_tip, left_hand_middle_mcp, left_hand_middle_pip, left_hand_middle_dip, left_hand_middle_tip,
  left_hand_ring_mcp, left_hand_ring_pip, left_hand_ring_dip, left_hand_ring_tip, left_hand_pinky_mcp,
  left_hand_pinky_pip, left_hand_pinky_dip, left_hand_pinky_tip, right_hand_wrist, right_hand_thumb_cmc,
  right_hand_thumb_mcp, right_hand_thumb_ip, right_hand_thumb_tip, right_hand_index_mcp, right_hand_index_pip,
  right_hand_index_dip, right_hand_index_tip, right_hand_middle_mcp, right_hand_middle_pip,
  right_hand_middle_dip, right_hand_middle_tip, right_hand_ring_mcp, right_hand_ring_pip, right_hand_ring_dip,
  right_hand_ring_tip, right_hand_pinky_mcp, right_hand_pinky_pip, right_hand_pinky_dip, right_hand_pinky_tip,
]
bones: [
  [hip_center, spine], [spine, shoulder_center], [shoulder_center, nose], [nose, left_eye],
  [left_eye, left_ear], [nose, right_eye], [right_eye, right_ear], [shoulder_center, left_shoulder],
  [left_shoulder, left_elbow], [left_elbow, left_wrist], [shoulder_center, right_shoulder],
  [right_shoulder, right_elbow], [right_elbow, right_wrist], [hip_center, left_hip], [left_hip, left_knee],
  [left_knee, left_ankle], [hip_center, right_hip], [right_hip, right_knee], [right_knee, right_ankle],
  [left_ankle, left_big_toe], [left_big_toe, left_small_toe], [right_ankle, right_big_toe],
  [right_big_toe, right_small_toe], [left_ankle, left_heel], [right_ankle, right_heel],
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
  [left_eye, right_eye], [left_ear, right_ear], [left_shoulder, right_shoulder], [left_elbow, right_elbow],
  [left_wrist, right_wrist], [left_hip, right_hip], [left_knee, right_knee], [left_ankle, right_ankle],
  [left_big_toe, right_big_toe], [left_small_toe, right_small_toe], [left_heel, right_heel],
  [left_hand_wrist, right_hand_wrist], [left_hand_thumb_cmc, right_hand_thumb_cmc],
  [left_hand_thumb_mcp, right_hand_thumb_mcp], [left_hand_thumb_ip, right_hand_thumb_ip],
  [left_hand_thumb_tip, right_hand_thumb_tip], [left_hand_index_mcp, right_hand_index_mcp],
  [left_hand_index_pip, right_hand_index_pip], [left_hand_index_dip, right_hand_index_dip],
  [left_hand_index_tip, right_hand_index_tip], [left_hand_middle_mcp, right_hand_middle_mcp],
  [left_hand_middle_pip, right_hand_middle_pip], [left_hand_middle_dip, right_hand_middle_dip],
  [left_hand_middle_tip, right_hand_middle_tip], [left_hand_ring_mcp, right_hand_ring_mcp],
  [left_hand_ring_pip, right_hand_ring_pip], [left_hand_ring_dip, right_hand_ring_dip],
  [left_hand_ring_tip, right_hand_ring_tip], [left_hand_pinky_mcp, right_hand_pinky_mcp],
  [left_hand_pinky_pip, right_hand_pinky_pip], [left_hand_pinky_dip, right_hand_pinky_dip],
  [left_hand_pinky_tip, right_hand_pinky_tip], [face_16, face_0], [face_15, face_1], [face_14, face_2],
  [face_13, face_3], [face_12, face_4], [face_11, face_5], [face_10, face_6], [face_9, face_7],
  [face_26, face_17], [face_25, face_18], [face_24, face_19], [face_23, face_20], [face_22, face_21],
  [face_35, face_31], [face_34, face_32], [face_45, face_36], [face_44, face_37], [face_43, face_38],
  [face_42, face_39], [face_47, face_40], [face_46, face_41], [face_54, face_48], [face_53, face_49],
  [face_52, face_50], [face_55, face_59], [face_56, face_58], [face_64, face_60], [face_63, face_61],
  [face_65, face_67],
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
