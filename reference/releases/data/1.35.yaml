# How kube-scheduler 1.35 differs from its parent. README.md in this folder has the format.
version: 1.35.12
parent: "1.34"
confirmed: true

gates:
  NominatedNodeNameForExpectation: settable

features:
  NominatedNodeNameForExpectation: present
  OnePodListener: present
  ActivationSkipsPreEnqueue: present
  TerminatingVictimsSkipped: present
  NoPostFilterEndsNomination: present

defects:
  B57: fixed
  B60: fixed
  B61: fixed
  B62: fixed

apiServer:
  copiesTopologyLabels: present
  changesVolumeLimits: present
  guardsNominations: present

patches:
  5:
    defects: {B33: fixed}
  8:
    defects: {B25: fixed}
  10:
    defects: {B70: fixed}
  11:
    defects: {B67: fixed}
