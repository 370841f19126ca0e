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
  # The plugins that share their state have one `group`, and are its `members`.
  group: int
  members: "[]string"
  points: "[]preEnqueue|queueSort|preFilter|filter|postFilter|reserve|permit|preBind|bind|postBind"
  events:
    - {registration: int, resource: string, actions: "[]string", hint: bool, place: string}
  places: map string
  constants:
    labels: "[]string"
    annotations: "[]string"
    compared: map []string
    numbers: "[]int"
  # A warning for each registration that no event can match.
  unheard: "[]string"
  preEnqueue: Status
  preFilter: Status
  filter: map Status
  reserve: Status
  permit: Status
  postFilter: Status
  # What comes of a `call` request. Its `effects` have manifests, so they are read without a type.
  state: int
  status: Status
  writes: int
  seconds: int
  unread: "[]string"
  # Whether any other request has changed the plugin's state, or has had effects.
  changes: bool
  generation: int
  # Whether the pod still waits at Permit after a `release` request.
  stranded: bool
  # Whether the hint returned Queue. `failure` has its error, if any.
  queues: bool
  failure: string
  panic: string
  stack: string
  plugin: string
  at: string
  place: string
  # The kinds that the plugin reads from a lister, and those for which it has event handlers.
  lists: "[]string"
  watches: "[]string"
  # Limitations: what the plugin has done that the search cannot follow.
  doubts: "[]string"
  assumptions: "[]string"
