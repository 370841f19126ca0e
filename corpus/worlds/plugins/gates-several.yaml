apiVersion: schedcheck/v1
kind: World
name: gates-several
description: Two scheduling gates hold the pod back, and removing one is not enough.
bound: 2
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      schedulingGates: [{name: example.com/quota}, {name: example.com/review}]
