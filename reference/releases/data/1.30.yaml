# How kube-scheduler 1.30 differs from its parent. README.md in this folder has the format.
version: 1.30.3
parent: "1.29"
confirmed: true

features:
  UnregisteredEventsDropped: present
  AnnotationEvents: present

defects:
  S08: fixed
  S08b: fixed
  S13: hints on
  S14: hints on
  B01: fixed
  B06: fixed
  B19: fixed
  B46b: hints on
  N02: hints on
  N07: hints on
  N30: hints on
