# The fix of backoff-broken.yaml: the timer that ends the backoff also activates the pod.
apiVersion: schedcheck/v1
kind: World
name: backoff
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Backoff
    copies:
      resting: {of: Pod, source: plugin}
    preEnqueue:
      - name: backing-off
        reject: resting.exists(p, isSelf(p))
        code: UnschedulableAndUnresolvable
    effects:
      postFilter:
        - {assume: pod, in: resting}
        - {timer: 10}
      timer:
        - {restore: pod, in: resting}
        - {activate: "[pod]"}
    events: []
invariants:
  - name: room-is-used
    description: A pod is pending although the node is empty.
    if: size(pods + pendingPods) > 0
    whenIdle: size(pods) > 0
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {pods: 1}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: old}, spec: {nodeName: n1}}
  - {apiVersion: v1, kind: Pod, metadata: {name: new}}
changes:
  - delete: Pod/old
faults: []
