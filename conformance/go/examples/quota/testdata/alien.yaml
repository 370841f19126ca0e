apiVersion: v1
kind: Pod
metadata: {name: alien, labels: {team: blue}}
spec: {nodeName: worker, priority: 0, containers: [{name: app, image: app}]}
