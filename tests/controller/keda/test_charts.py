"""ScaledObjects in the shape that three charts render. Only the servers' addresses and the waits are the test's own."""

import pytest
import yaml

from tests.controller.keda.manifests import shows
from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.postgresql_case import Postgresql
from tests.support.rules import exporting, sample
from tests.support.team import HPA
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")

AIRFLOW = """
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: app
  labels: {tier: airflow, component: worker-horizontalpodautoscaler, release: etl, heritage: Helm, deploymentName: app}
spec:
  scaleTargetRef: {kind: Deployment, name: app, envSourceContainerName: worker}
  pollingInterval: 5
  cooldownPeriod: 1
  minReplicaCount: 0
  maxReplicaCount: 10
  triggers:
  - type: postgresql
    metadata:
      targetQueryValue: "1"
      connectionFromEnv: AIRFLOW_CONN_AIRFLOW_DB
      query: >-
        SELECT ceil(COUNT(*)::decimal / 16) FROM task_instance
        WHERE (state='running' OR state='queued') AND queue IN ('default')
"""
MIMIR = """
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: app
  labels: {helm.sh/chart: mimir-distributed, app.kubernetes.io/component: querier, app.kubernetes.io/managed-by: Helm}
  annotations: {}
spec:
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          policies: [{periodSeconds: 120, type: Percent, value: 10}]
          stabilizationWindowSeconds: 600
        scaleUp:
          policies: [{periodSeconds: 120, type: Percent, value: 50}, {periodSeconds: 120, type: Pods, value: 15}]
          stabilizationWindowSeconds: 0
  maxReplicaCount: 10
  minReplicaCount: 1
  pollingInterval: 10
  scaleTargetRef: {name: app, apiVersion: apps/v1, kind: Deployment}
  triggers:
  - name: cortex_querier_hpa_default
    type: prometheus
    metadata:
      query: sum(max_over_time(cortex_query_scheduler_inflight_requests{namespace="NAMESPACE",quantile="0.5"}[1m]))
      serverAddress: PROMETHEUS
      threshold: "12"
      customHeaders: X-Scope-OrgID=metamonitoring
      ignoreNullValues: "true"
      unsafeSsl: "false"
  - name: cortex_querier_hpa_default_requests_duration
    type: prometheus
    metadata:
      query: sum(rate(cortex_querier_request_duration_seconds_sum{namespace="NAMESPACE"}[1m]))
      serverAddress: PROMETHEUS
      threshold: "12"
      customHeaders: X-Scope-OrgID=metamonitoring
"""
VLLM = """
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: app
  labels: {model: llama, helm-release-name: serve}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
  minReplicaCount: 1
  maxReplicaCount: 3
  pollingInterval: 15
  cooldownPeriod: 360
  fallback: {failureThreshold: 3, replicas: 2}
  triggers:
  - type: prometheus
    metadata:
      serverAddress: PROMETHEUS
      metricName: vllm:num_requests_waiting
      query: vllm:num_requests_waiting{model="NAMESPACE"}
      threshold: '5'
"""


def install(team, text):
    text = text.replace("NAMESPACE", team.namespace).replace("PROMETHEUS", team.env["prometheus"])
    team.cluster.create(yaml.safe_load(text), team.namespace)


def test_airflows_workers_follow_its_database_from_zero_and_back(team):
    with Postgresql() as database:
        tasks = "SELECT 'queued' AS state, 'default' AS queue FROM generate_series(1, 40)"
        database.sql("SET ROLE weir", f"CREATE TABLE task_instance AS {tasks}")
        url = f"postgresql://weir:{PASSWORD}@127.0.0.1:{database.ports['main']}/shop?sslmode=disable"
        team.secret("etl-metadata", labelled=False, connection=url)
        held = {"secretKeyRef": {"name": "etl-metadata", "key": "connection"}}
        worker = {"name": "worker", "image": "sandbox", "env": [{"name": "AIRFLOW_CONN_AIRFLOW_DB", "valueFrom": held}]}
        team.deploy(0)
        team.patch(
            "Deployment",
            {"spec": {"template": {"spec": {"containers": [{"name": "logs", "image": "sandbox"}, worker]}}}},
        )
        install(team, AIRFLOW)

        team.reaches(3)
        shows(team, "Ready", "True")
        shows(team, "Active", "True")
        database.sql("UPDATE task_instance SET state = 'success'")
        team.reaches(0)
        shows(team, "Active", "False", "ScalerNotActive")


def test_mimirs_queriers_follow_the_larger_of_two_queries(team, sandbox):
    team.deploy()
    waiting = sample("cortex_query_scheduler_inflight_requests", 60, namespace=team.namespace, quantile="0.5")
    with exporting(sandbox, lambda: [waiting]):
        install(team, MIMIR)

        team.reaches(5)
        shows(team, "Ready", "True")
    hpa = team.get(HPA, "keda-hpa-app")
    assert hpa["spec"]["behavior"]["scaleDown"]["stabilizationWindowSeconds"] == 600
    assert hpa["metadata"]["labels"]["app.kubernetes.io/component"] == "querier"


def test_vllms_engines_follow_their_waiting_requests(team, sandbox, cluster):
    team.deploy()
    with exporting(sandbox, lambda: [sample("vllm:num_requests_waiting", 40, model=team.namespace)]):
        install(team, VLLM)

        team.reaches(3)
        shows(team, "Active", "True")
        row = ["app", "apps/v1.Deployment", "app", "1", "3", "True", "True", "False", "False", "prometheus"]
        eventually(
            lambda: cluster.kubectl("get", "so", "-n", team.namespace, "--no-headers").stdout.split()[:-1] == row
        )
