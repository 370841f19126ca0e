# How kube-scheduler 1.26 differs from its parent. README.md in this folder has the format.
version: 1.26.15
parent: "1.25"
confirmed: false

features:
  AllFiltersRun: absent

defects:
  B09: fixed
  B24: present
  B54b: present
  B65: present

newPodFields:
  - spec.topologySpreadConstraints.nodeAffinityPolicy
  - spec.topologySpreadConstraints.nodeTaintsPolicy
