# The rules of the sandbox that tests share. It has no resourceRules, since a stand-in serves metrics.k8s.io there.
rules:
- seriesQuery: '{__name__=~"shop_.+"}'
  seriesFilters:
  - isNot: _secret$
  resources:
    template: <<.Resource>>
    overrides:
      workload: {group: apps, resource: deployment}
  name:
    matches: ^shop_(?P<what>[[:word:]]+)$
    as: ${what}_now
  metricsQuery: sum(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
externalRules:
- seriesQuery: '{__name__=~"queue_.+"}'
  resources:
    overrides:
      namespace: {resource: namespace}
  name:
    matches: ^queue_(.+)$
  metricsQuery: sum(<<.Series>>{<<.LabelMatchers>>}) by (queue)
- seriesQuery: broker_depth
  resources:
    namespaced: false
  name:
    as: Broker.Depth
  metricsQuery: sum(<<.Series>>{queue="<<index .LabelValuesByName "queue">>"})
