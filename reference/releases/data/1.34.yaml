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
  B57: present
  B70: present
  B74: present
  N29: fixed
  N37: fixed
  N38: fixed
  # The plugins that have these are modelled from this release on. Most are older.
  N45: present
  N46: present
  N47: present
  N48: present
  N49: present
  N50: present
  N51: present
  N52: present
  N53: present
  N54: present
  N55: present
  N56: present

apiServer:
  mergesSpreadLabelKeys: present

newPodFields:
  - spec.resources
  - spec.resourceClaims
