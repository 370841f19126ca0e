# The fix of gangs-broken.yaml: a gang starts only once all its members exist, the one whose name
# comes first has the room to itself, and a member that waits activates the others.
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
    preFilter:
      - name: too-few-members
        reject: size((pods + pendingPods).filter(p, gang(p) == gang(pod))) < 2
        code: UnschedulableAndUnresolvable
      - name: not-its-turn
        reject: gang(pod) == 'b' && pendingPods.exists(p, gang(p) == 'a')
        code: UnschedulableAndUnresolvable
    permit:
      - name: incomplete
        wait: size(members(gang(pod))) + 1 < 2
        seconds: 10
    activate: gang(other) == gang(pod)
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
