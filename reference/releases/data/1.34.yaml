# How kube-scheduler 1.34 differs from its parent. README.md in this folder has the format.
version: 1.34.3
parent: "1.33"
confirmed: true

gates:
  SchedulerQueueingHints: locked

features:
  GatingFilter: present
  ErrorCounter: present

defects:
  S02: fixed
  B03b: fixed
  B25: present
  B29: fixed
  B70: present
  N29: fixed
  N37: fixed
  N38: fixed

apiServer:
  mergesSpreadLabelKeys: present

newPodFields:
  - spec.resources
  - spec.resourceClaims
