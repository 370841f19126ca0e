apiVersion: v1
kind: Node
metadata: {name: worker}
status: {allocatable: {pods: 10}}
---
apiVersion: example.com/v1
kind: Slot
metadata: {name: nightly}
spec: {node: worker, consumer: ""}
---
apiVersion: v1
kind: Pod
metadata: {name: first, labels: {slot: nightly}}
spec: {containers: [{name: app, image: app}]}
---
apiVersion: v1
kind: Pod
metadata: {name: second, labels: {slot: nightly}}
spec: {containers: [{name: app, image: app}]}
