# The plugin of docs/proving.md, with the labels that random clusters have.
apiVersion: schedcheck/v1
kind: Plugin
name: NodeTier
functions:
  tier(object): object.metadata.labels['app']
  suits(n): tier(pod) == '' || n.metadata.labels['zone'] == tier(pod)
filter:
  - name: wrong-tier
    reject: "!suits(node)"
    code: UnschedulableAndUnresolvable
events: []
