# Two gangs of three pods compete for four slots. Check it with the plugin
# corpus/examples/outside/o13-gang-mended.yaml.
apiVersion: v1
kind: Node
metadata: {name: n1}
status: {allocatable: {cpu: 2, pods: 110}}
---
apiVersion: v1
kind: Node
metadata: {name: n2}
status: {allocatable: {cpu: 2, pods: 110}}
---
apiVersion: example.com/v1
kind: PodGroup
metadata: {name: a}
spec: {minMember: 3}
---
apiVersion: v1
kind: Pod
metadata: {name: a1, labels: {pod-group: a}}
spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: a2, labels: {pod-group: a}}
spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: a3, labels: {pod-group: a}}
spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}
---
apiVersion: example.com/v1
kind: PodGroup
metadata: {name: b}
spec: {minMember: 3}
---
apiVersion: v1
kind: Pod
metadata: {name: b1, labels: {pod-group: b}}
spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: b2, labels: {pod-group: b}}
spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: b3, labels: {pod-group: b}}
spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}
