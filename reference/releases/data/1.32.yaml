# How kube-scheduler 1.32 differs from its parent. README.md in this folder has the format.
version: 1.32.2
parent: "1.31"
confirmed: true

gates:
  SchedulerAsyncPreemption: settable

features:
  SchedulerQueueingHints: present
  PreCheck: hints off

defects:
  S13: fixed
  S14: fixed
  B02: fixed
  B04: fixed
  B05: fixed
  B24: fixed
  B30b: hints on
  B31: fixed
  B32: fixed
  B34: hints on
  B53: async on
  B62: async on
  B63: async on
  N01: hints on
  N08: hints on
  N11: hints on
  N21: present
  N29: hints off
  N30: fixed
  N32: fixed
  N33: fixed
  N37: hints off
  N38: hints off
