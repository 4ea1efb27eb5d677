repo:
  namespace: truefold
  api: v2.0
