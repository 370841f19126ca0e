apiVersion: v1
kind: Node
metadata: {name: worker}
status: {allocatable: {pods: 10}}
---
apiVersion: example.com/v1
kind: TeamQuota
metadata: {name: red}
spec: {pods: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: batch, labels: {team: red}}
spec: {nodeName: worker, priority: 0, containers: [{name: app, image: app}]}
---
apiVersion: v1
kind: Pod
metadata: {name: urgent, labels: {team: red}}
spec: {priority: 10, containers: [{name: app, image: app}]}
