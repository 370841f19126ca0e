# How kube-scheduler 1.36 differs from its parent. README.md in this folder has the format.
version: 1.36.3
parent: "1.34"
confirmed: false

gates:
  NominatedNodeNameForExpectation: settable

features:
  NominatedNodeNameForExpectation: present
  OnePodListener: present
  FailureFromLister: present
  ActivationSkipsPreEnqueue: present
  PreemptionTracksVictims: present
  AddOverwritesUnschedulable: present

defects:
  B12: fixed
  B14: fixed
  B33: fixed
  B41: fixed
  B46b: fixed
  B54b: fixed

apiServer:
  changesVolumeLimits: present
  resizesAnyPod: present

newDefaultPlugins:
  - NodeDeclaredFeatures
