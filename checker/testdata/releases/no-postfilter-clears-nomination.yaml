# From 1.35 a failed attempt in a profile with no PostFilter clears the nomination.
apiVersion: schedcheck/v1
kind: Scenario
name: no-postfilter-clears-nomination
description: "from 1.35 a failed attempt in a profile with no PostFilter clears the nomination."
config: {profiles: [{plugins: {postFilter: {disabled: [{name: "*"}]}}}]}
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 1, memory: "8Gi"}, allocatable: {pods: 32, cpu: 1, memory: "8Gi"}}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]}}}
  - {patch: Pod/p, merge: {status: {nominatedNodeName: a}}}
  - {create: {apiVersion: v1, kind: Node, metadata: {name: b, labels: {kubernetes.io/hostname: b}}, spec: {taints: [{key: team, effect: NoSchedule}]}, status: {capacity: {pods: 32, cpu: 2, memory: "8Gi"}, allocatable: {pods: 32, cpu: 2, memory: "8Gi"}}}}
  - {inspect: Pod/p, attempts: 2}  # The end of its own nomination wakes the pod once more.
  - {inspect: Pod/p, nominated: ""}
