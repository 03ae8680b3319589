# Where one object picks others by their labels.
#
# selector   Its path. `plain` is for a map of labels, and otherwise it has `matchLabels`.
# picks      `pods`, or a type.
# ports      Paths to names that a container or a Service must have among its ports.
# harm       What happens when it picks nothing. `emptied` is for a selector that loses its labels.

Service:
  selector: spec.selector
  plain: true
  picks: pods
  ports: spec.ports.*.targetPort
  harm: will have no endpoints
  emptied: will no longer follow any pods
PodDisruptionBudget.policy:
  selector: spec.selector
  picks: pods
  harm: will protect nothing
  emptied: will count every pod of its namespace, or none
NetworkPolicy.networking.k8s.io:
  selector: spec.podSelector
  picks: pods
  harm: will apply to nothing
  emptied: will restrict every pod of its namespace
ServiceMonitor.monitoring.coreos.com: &monitor
  selector: spec.selector
  picks: Service
  ports: spec.endpoints.*.port
  harm: will scrape nothing
VMServiceScrape.operator.victoriametrics.com: *monitor
PodMonitor.monitoring.coreos.com: &pod-monitor
  <<: *monitor
  picks: pods
  ports: spec.podMetricsEndpoints.*.port
VMPodScrape.operator.victoriametrics.com: *pod-monitor
PodMonitoring.monitoring.googleapis.com: {<<: *monitor, picks: pods}
