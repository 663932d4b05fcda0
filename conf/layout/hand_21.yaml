# One hand, as MediaPipe, OpenPose and MMPose write it.
name: hand_21
joints: [
  wrist, thumb_cmc, thumb_mcp, thumb_ip, thumb_tip, index_mcp, index_pip, index_dip, index_tip, middle_mcp,
  middle_pip, middle_dip, middle_tip, ring_mcp, ring_pip, ring_dip, ring_tip, pinky_mcp, pinky_pip, pinky_dip,
  pinky_tip,
]
bones: [
  [wrist, thumb_cmc], [thumb_cmc, thumb_mcp], [thumb_mcp, thumb_ip], [thumb_ip, thumb_tip],
  [wrist, index_mcp], [index_mcp, index_pip], [index_pip, index_dip], [index_dip, index_tip],
  [wrist, middle_mcp], [middle_mcp, middle_pip], [middle_pip, middle_dip], [middle_dip, middle_tip],
  [wrist, ring_mcp], [ring_mcp, ring_pip], [ring_pip, ring_dip], [ring_dip, ring_tip], [wrist, pinky_mcp],
  [pinky_mcp, pinky_pip], [pinky_pip, pinky_dip], [pinky_dip, pinky_tip],
]
pairs: []
derived: {}
