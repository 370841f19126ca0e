# What --help ends with, by command.
schedcheck:
  Can a pod of these manifests get stuck?: schedcheck check deploy/
  Are the hints of this plugin right?: schedcheck prove quota.yaml
  More about a command: schedcheck check --help
check:
  The pending pods of a cluster: kubectl get nodes,pods,namespaces -A -o json | schedcheck check -
  A chart, with a page to pass on: helm template ./chart | schedcheck check - --html report.html
  A placed pod, on the releases that you run: schedcheck check dump.yaml --pod shop/db-0 --release 1.33..1.37
  In CI, failing only on new findings: schedcheck check deploy/ --known known.json --junit report.xml
replay:
  A finding, step by step: schedcheck replay findings/no-lost-wakeup-1.json
  Which releases have it: schedcheck replay findings/no-lost-wakeup-1.json --release 1.29..1.37
fuzz:
  Random worlds, with a plugin of yours: schedcheck fuzz --plugin quota.yaml --runs 5000
  Long runs in one cluster: schedcheck fuzz dump.yaml --seed 7 --keep-going
hunt:
  One bug, with its trace: schedcheck hunt B12
  All of them, with a scenario each: schedcheck hunt --out scenarios
prove:
  A plugin file of yours: schedcheck prove quota.yaml
  An in-tree plugin of one release: schedcheck prove NodeAffinity --release 1.32 --html report.html
conform:
  A real kube-scheduler: schedcheck conform --kube-bin /opt/kubernetes/bin
  Your own, through an adapter: schedcheck conform --adapter ./my-adapter --known known.json
drift:
  The plugin files against the real plugins: schedcheck drift --adapter ./upstream --cases 1000
serve:
  The reference of 1.33 as a target: schedcheck conform --adapter 'schedcheck serve --release 1.33'
list:
  The known bugs: schedcheck list defects
  The releases, for a program: schedcheck list releases --json
