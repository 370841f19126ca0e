# The types of an adapter's replies, in the notation of model/api/kinds.yaml. Unknown keys are
# ignored, so that an adapter for a later version of the protocol also works with this one.
Pod:
  is: pending|bound|terminating
  node: string
  nominated: string
  attempts: int
  rejectors: "[]string"
Observation:
  pods: map Pod
  calls:
    - {plugin: string, at: string, pod: string, node: string}
  popped: string
  queue:
    active: "[]string"
    backoff: "[]string"
    unschedulable: "[]string"
    gated: "[]string"
    in-flight: "[]string"
    events: int
    nominations: map string
    reasons: int
    emptyNominations: int
    gauges: {active: int, backoff: int, unschedulable: int, gated: int}
  violated: "[]string"
Status:
  code: Success|Error|Unschedulable|UnschedulableAndUnresolvable|Wait|Skip|Pending
  reason: string
  nodes: "[]string"
  seconds: int
# The reply to a `load` or an `ask` request.
Answer:
  instance: int
  points: "[]preEnqueue|queueSort|preFilter|filter|postFilter|reserve|permit|preBind|bind"
  events:
    - {registration: int, resource: string, actions: "[]string", hint: bool}
  # A warning for each registration that no event can match.
  unheard: "[]string"
  preEnqueue: Status
  preFilter: Status
  filter: map Status
  reserve: Status
  permit: Status
  activated: "[]string"
  # Whether the pod still waits at Permit after a `release` request.
  stranded: bool
  # Whether the hint returned Queue. `failure` has its error, if any.
  queues: bool
  failure: string
  panic: string
  stack: string
  # The kinds that the plugin reads from a lister, and those for which it has event handlers.
  lists: "[]string"
  watches: "[]string"
  # Limitations: what the plugin has done that the search cannot follow.
  doubts: "[]string"
