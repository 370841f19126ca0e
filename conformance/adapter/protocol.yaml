# What an adapter reports, in the notation of model/api/kinds.yaml. Other keys are passed over, so
# that an adapter for a later version of the protocol can also speak this one.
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
    gauges: {active: int, backoff: int, unschedulable: int, gated: int}
  violated: "[]string"
Status:
  code: Success|Error|Unschedulable|UnschedulableAndUnresolvable|Wait|Skip|Pending
  reason: string
  nodes: "[]string"
  seconds: int
# To `load` and to `ask`.
Answer:
  instance: int
  points: "[]preEnqueue|queueSort|preFilter|filter|postFilter|reserve|permit|preBind|bind"
  events:
    - {registration: int, resource: string, actions: "[]string", hint: bool}
  unheard: "[]string"
  preEnqueue: Status
  preFilter: Status
  filter: map Status
  reserve: Status
  permit: Status
  activated: "[]string"
  stranded: bool
  queues: bool
  failure: string
  panic: string
  stack: string
  lists: "[]string"
  watches: "[]string"
  doubts: "[]string"
