# The hint for Widget has each construct of the language, and names that Go has taken.
apiVersion: schedcheck/v1
kind: Plugin
name: every-thing
args: {limit: int, words: "[]string"}
kinds:
  Widget:
    apiVersion: example.com/v1
    collection: widgets
    fields:
      spec:
        open: bool
        size: int
        free: quantity
        limits: map quantity
        selector: LabelSelector
        slots: [{name: string, ports: "[]int"}]
functions:
  type(range): "range == null ? 0.5 : range.spec.size"
  odd(w): >
    ceil(-w.spec.free + 1) > max([w.spec.size, args.limit]) - min(w.spec.slots.map(s, size(s.ports))) ||
    80 in w.spec.slots.map(s, s.ports).flatten().distinct() || has(w.spec.size) || has(w.spec.limits) ||
    w.spec.limits.all(func, w.spec.limits[func] < quantity('1Gi')) || sum([]) == type(w) ||
    selects(w.spec.selector, {}) || first(w.spec.slots).name + 'x' in args.words + [] ||
    isInt(w.metadata.name) && int(basename(w.metadata.uid)) == 3 || terminating(w) ||
    namespaces.named(pod.metadata.namespace).metadata.labels == w.metadata.labels ||
    widgets.named('other').spec.open || persistentVolumeClaims.exists(c, 'x' in c.spec.accessModes)
filter:
  - reject: "!widgets.named('main').spec.open"
events:
  - {resource: Widget, actions: [All], queue: new.spec.open || odd(new)}
