# A gang of one grows to three, where there is room for only two. The plugin reads the minimum from
# its own cache, and lets a second member through before that has the change. No cache is ever quite
# up to date, so the remedy is to create a new group instead of resizing one.
apiVersion: schedcheck/v1
kind: World
name: resized-gang
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Gang
    kinds:
      PodGroup:
        apiVersion: example.com/v1
        collection: podGroups
        fields: {spec: {minMember: int}}
    copies:
      cachedGroups: {of: PodGroup, activate: "true"}
    permit:
      - name: incomplete
        wait: size(pods) + 1 < cachedGroups.named('g').spec.minMember
        seconds: 10
    activate: "true"
invariants:
  - name: gang-binds-whole
    each: p
    of: assumedPods.filter(a, !(a in waitingPods))
    always: size(pods + assumedPods) >= podGroups.named('g').spec.minMember
properties: [invariant]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {pods: 2}}}
  - {apiVersion: example.com/v1, kind: PodGroup, metadata: {name: g}, spec: {minMember: 1}}
  - {apiVersion: v1, kind: Pod, metadata: {name: first}, spec: {nodeName: n1}}
  - {apiVersion: v1, kind: Pod, metadata: {name: second}}
  - {apiVersion: v1, kind: Pod, metadata: {name: third}}
changes:
  - {patch: PodGroup/g, merge: {spec: {minMember: 3}}}
faults: []
bound: 1
