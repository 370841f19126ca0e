# The steps and the scripted plugins that a conformance target has to understand, in the notation of
# kinds.yaml. Each step is identified by the key that names its row.
types:
  Place: active|backoff|unschedulable|gated|in-flight|nowhere
  Point: preEnqueue|preFilter|filter|extension|postFilter|reserve|permit|preBind|bind|hint
  Call: {plugin: string, at: Point, pod: string, node: string}
  Rule:
    answer: Success|Error|Unschedulable|UnschedulableAndUnresolvable|Wait|Skip|Pending
    nodes: "[]string"
    pod: string
    node: string
    podLabel: string
    nodeLabel: string
    beside: string
    placed: string
  Script:
    name: string
    preEnqueue: "[]Rule"
    preFilter: "[]Rule"
    filter: "[]Rule"
    postFilter: "[]Rule"
    reserve: "[]Rule"
    permit: "[]Rule"
    preBind: "[]Rule"
    bind: "[]Rule"
    activate: "[]string"
    events:
      - {resource: string, actions: "[]string", hint: Queue|Skip, label: string}
operations:
  pop: {pop: string}
  reject: {reject: string, by: "[]string", pending: "[]string", stale: bool}
  done: {done: string, node: string}
  activate: {activate: string}
  nominate: {nominate: string, node: string}
  event: {event: string, action: string, labels: map string}
  await: {await: backoff|flush}
inspections:
  boundAreOneOf: {boundAreOneOf: "[][]string"}
  inspect:
    inspect: string
    in: "[]Place"
    nominated: string
    nominator: string
    attempts: int
    rejectors: "[]string"
  called: {called: "[]Call"}
  notCalled: {notCalled: Call}
  invariant: {invariant: gauges-match|no-in-flight-leak|no-leaks}
