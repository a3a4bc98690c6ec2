model: SenseVoiceSmall
encoder_conf: &a
  size: 512
  list: [1, true, null, 0.5]
other: *a
