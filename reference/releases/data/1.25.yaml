# How kube-scheduler 1.25 differs from its parent. README.md in this folder has the format.
version: 1.25.3
parent: "1.24"
confirmed: true

defects:
  N25: present
