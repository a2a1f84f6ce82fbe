"""The parts of Temporal's WorkflowService that tell a backlog."""

from metrics_adapter.sources.grpc.channel import Channel, message_classes

_MESSAGES = {
    "TaskQueue": {"name": "string", "kind": "int32"},
    "Stats": {"backlog": "int64"},
    "Selection": {"build_ids": "string[]", "all_active": "bool=3"},
    "DescribeTaskQueueRequest": {
        "namespace": "string",
        "task_queue": "TaskQueue",
        "type": "int32",
        "api_mode": "int32=5",
        "versions": "Selection=6",
        "types": "int32[]=7",
        "report_stats": "bool=8",
    },
    "TypeInfo": {"stats": "Stats=2"},
    "TypeEntry": {"key": "int32", "value": "TypeInfo"},
    "BuildInfo": {"types": "TypeEntry[]"},
    "BuildEntry": {"key": "string", "value": "BuildInfo"},
    "DescribeTaskQueueResponse": {"builds": "BuildEntry[]=3", "stats": "Stats=5"},
    "Version": {"build_id": "string", "name": "string"},
    "DescribeWorkerDeploymentVersionRequest": {"namespace": "string", "version": "Version=3", "report_stats": "bool=4"},
    "VersionInfo": {"status": "int32=14"},
    "VersionQueue": {"name": "string", "type": "int32", "stats": "Stats"},
    "DescribeWorkerDeploymentVersionResponse": {"info": "VersionInfo", "queues": "VersionQueue[]"},
    "CountWorkflowExecutionsRequest": {"namespace": "string", "query": "string"},
    "CountWorkflowExecutionsResponse": {"count": "int64"},
}
_FAILURES = {
    "NOT_FOUND": ("NotFound", "Temporal has no such namespace, or no such version of a Worker Deployment"),
    "RESOURCE_EXHAUSTED": ("RateLimited", "Temporal has too many requests; raise refreshInterval"),
}


class Temporal(Channel):
    service, messages = "temporal.api.workflowservice.v1.WorkflowService", message_classes(_MESSAGES)
    server, failures = "Temporal", _FAILURES
