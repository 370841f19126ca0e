# How kube-scheduler 1.33 differs from its parent. README.md in this folder has the format.
version: 1.33.4
parent: "1.32"
confirmed: true

gates:
  SchedulerPopFromBackoffQ: settable

features:
  SchedulerPopFromBackoffQ: present
  SchedulerAsyncPreemption: present

defects:
  B46: fixed
  B73: present
  N06: hints on
  N31: fixed
  N34: fixed

apiServer:
  resizesPods: present

newPodFields:
  - status.containerStatuses.resources
  - status.containerStatuses.allocatedResources
  - status.initContainerStatuses.resources
  - status.initContainerStatuses.allocatedResources
