# How kube-scheduler 1.29 differs from its parent. README.md in this folder has the format.
version: 1.29.4
parent: "1.28"
confirmed: true

defects:
  S08b: present
  S10: fixed
  B08: fixed
  B19: present

newPodFields:
  - spec.initContainers.restartPolicy
