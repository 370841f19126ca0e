# The pod is bound: both spellings are one disk.
apiVersion: schedcheck/v1
kind: Scenario
name: disk-spellings
description: "the pod is bound: both spellings are one disk."
config: {profiles: [{plugins: {multiPoint: {disabled: [{name: VolumeBinding}, {name: VolumeZone}, {name: VolumeRestrictions}]}}}]}
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}}
  - {create: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: ebs.csi.aws.com, nodeID: a, allocatable: {count: 1}}]}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: old}, spec: {nodeName: a, containers: [{name: app, image: pause}], volumes: [{name: data, awsElasticBlockStore: {volumeID: "aws://east/vol-0a"}}]}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause}], volumes: [{name: data, awsElasticBlockStore: {volumeID: vol-0a}}]}}}
  - {expect: Pod/p, is: bound}
