# Values that are valid in a field, by the key that they land under or by their own name.
# A key is a pattern for the end of that name, in lower case. The first entry of the right type
# counts. Each list has two items, and each text that may be anything holds `example`.

annotations|(?<!target)labels|nodeselector: &pairs
  {example: example-a, example-2: example-b}
selector: {matchLabels: {example: example-a}}
tolerations:
  - {key: example-a, operator: Exists}
  - {key: example-b, operator: Exists}
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: example-a}]
topologyspreadconstraints:
  - {maxSkew: 1, topologyKey: example-a, whenUnsatisfiable: ScheduleAnyway}
  - {maxSkew: 1, topologyKey: example-b, whenUnsatisfiable: ScheduleAnyway}
resources: {limits: {memory: 192Mi}, requests: {memory: 96Mi}}
limits|requests: {memory: 192Mi, cpu: 150m}
securitycontext: {runAsUser: 1234, runAsGroup: 1234}
probe: {initialDelaySeconds: 7, timeoutSeconds: 7}
lifecycle(hooks)?: {preStop: {exec: {command: [example-a]}}}
dnsconfig: {searches: [a.example.com]}
hostaliases:
  - {ip: 192.0.2.1, hostnames: [a.example.com]}
  - {ip: 192.0.2.2, hostnames: [b.example.com]}
pullsecrets: [{name: example-a}, {name: example-b}]
envfrom: [{secretRef: {name: example-a}}, {configMapRef: {name: example-b}}]
env(s|vars)?: [{name: example_a, value: example-a}, {name: example_b, value: example-b}]
mounts: [{name: example-a, mountPath: /example-a}, {name: example-b, mountPath: /example-b}]
volumes: [{name: example-a, emptyDir: {}}, {name: example-b, emptyDir: {}}]
containers|sidecars: [{name: example-a, image: example-a}, {name: example-b, image: example-b}]
args|command|finalizers: [example-a, example-b]
accessmodes: [ReadWriteOnce, ReadOnlyMany]
accessmode: ReadWriteOnce
ipfamilies: [IPv4, IPv6]
ips: [192.0.2.1, 192.0.2.2]
ranges|cidrs: [192.0.2.0/25, 192.0.2.128/25]
hosts|hostnames|dnsnames|domains: [a.example.com, b.example.com]
namespaces|matchnames|targetlabels: [example-a, example-b]
tls: [{secretName: example-a, hosts: [a.example.com]}, {secretName: example-b}]
relabel(ings|configs): [{action: drop, regex: example-a}, {action: drop, regex: example-b}]
parentrefs: [{name: example-a}, {name: example-b}]
objects|manifests|deploy:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: example-a}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: example-b}}
(?<![a-z])data|stringdata|config|env(s|vars)?|args: *pairs

port: 31234
seconds|replicas|replicacount|limit|threshold|weight|user|group|count|available: 7
interval|timeout|duration|period|retention: 17s
memory|storage|size: 192Mi
cpu: 150m
(?<![a-z])ip|clusterip|loadbalancerip: 192.0.2.1
cidr: 192.0.2.0/25
host|hostname|domain: a.example.com
url|uri|endpoint|address: https://a.example.com
(?<!sub)path|dir: /example-a
schedule: 7 * * * *
name|secret|claim|configmap|key|class|namespace|override|image|tag|repository|registry|subpath|password|token|value: example-a
