# How kube-scheduler 1.31 differs from its parent. README.md in this folder has the format.
version: 1.31.4
parent: "1.30"
confirmed: true

features:
  NominatorKeepsReferences: present

defects:
  S12: fixed
  S18: fixed
  B03: fixed
  B03b: hints off
  B04: hints on
  B05: hints on
  B12: hints on
  B13: hints on
  B14: hints on
  B15: hints on
  B16: hints on
  B29: hints off
  B30: hints on
  B51: fixed
  N07: present
  N09: hints on
  N13: hints on
  N14: hints on
  N17: hints on
  N31: hints on
  N33: hints on
  N41: hints on

newPodFields:
  - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.matchLabelKeys
  - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.mismatchLabelKeys
  - spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.matchLabelKeys
  - spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.mismatchLabelKeys
