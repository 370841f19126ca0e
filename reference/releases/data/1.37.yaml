# How kube-scheduler 1.37 differs from its parent. README.md in this folder has the format.
version: 1.37.2
parent: "1.36"
confirmed: false

features:
  TaintFallback: absent
  InMemoryVictimActivates: present
  GatedPodsKeepNomination: present
  FlushRestartsClock: present
  SameNameCoexists: present

defects:
  B13: fixed
  B25: fixed
  N42: present
