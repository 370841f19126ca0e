# The pod fits after two changes: it gets the label that its own affinity selects, and the cache pod
# is deleted. An attempt between the two changes is rejected by a different rule than one before
# both.
apiVersion: v1
kind: Node
metadata: {name: n0, labels: {kubernetes.io/hostname: n0}}
status: {allocatable: {pods: 110}}
---
apiVersion: v1
kind: Pod
metadata: {name: cache, labels: {app: cache}}
spec:
  nodeName: n0
  containers: [{name: app, image: pause}]
---
apiVersion: v1
kind: Pod
metadata: {name: new}
spec:
  containers: [{name: app, image: pause}]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
