# What an adapter reports, in the notation of model/kinds.yaml. Other keys are passed over, so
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
