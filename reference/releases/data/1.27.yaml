# How kube-scheduler 1.27 differs from its parent. README.md in this folder has the format.
version: 1.27.16
parent: "1.26"
confirmed: false

features:
  PreFilterSkip: present

defects:
  S08b: fixed
  B19: fixed
  B23: present
  B49b: fixed
  B71: present
  N23: present

newPodFields:
  - spec.topologySpreadConstraints.minDomains
  - spec.topologySpreadConstraints.matchLabelKeys
  - spec.schedulingGates
