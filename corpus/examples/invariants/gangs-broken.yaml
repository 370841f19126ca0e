# Two gangs of two compete for room for two pods. One member of each takes half of it and waits at
# Permit. When one times out, its mate takes its place, and so on for ever.
apiVersion: schedcheck/v1
kind: World
name: two-gangs
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Gang
    functions:
      gang(p): p.metadata.labels['gang']
      members(name): pods.filter(p, gang(p) == name)
    permit:
      - name: incomplete
        wait: size(members(gang(pod))) + 1 < 2
        seconds: 10
    events:
      - {resource: Pod, actions: [Delete]}
invariants:
  - name: a-gang-runs
    description: There is room for one gang, but neither is bound.
    if: size(pods + pendingPods) == 4
    whenIdle: size(pods) == 2
properties: [invariant]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {pods: 2}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: a1, labels: {gang: a}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: b1, labels: {gang: b}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: a2, labels: {gang: a}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: b2, labels: {gang: b}}}
changes: []
faults: []
bound: 0
