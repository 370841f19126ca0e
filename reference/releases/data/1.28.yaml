# How kube-scheduler 1.28 differs from its parent. README.md in this folder has the format.
version: 1.28.15
parent: "1.27"
confirmed: false

gates:
  SchedulerQueueingHints: settable

defects:
  S18: hints on
  B11: fixed
  B23: fixed
  B31: hints on
  B32: hints on
