"""A command reads a ClusterConnection's credentials with its user's rights."""

from tests.weir_cli.report.test_report_offline import EMPTY, in_cluster, serving


def test_the_history_connections_token_is_fetched(tmp_path):
    def prometheus(_, __, ___, headers):
        return 200 if headers["Authorization"] == "Bearer made" else 401, EMPTY

    account = "/api/v1/namespaces/weir/serviceaccounts/reader"
    answers = {
        account: (200, {"metadata": {"uid": "1", "annotations": {"weir.dev/token-audiences": "prometheus"}}}),
        f"{account}/token": (201, {"status": {"token": "made", "expirationTimestamp": "2100-01-01T00:00:00Z"}}),
    }
    with serving(prometheus, with_headers=True) as port:
        for audience, expected in (("prometheus", "NoData"), ("other", "does not allow it")):
            login = {"bearerToken": {"serviceAccountToken": {"name": "reader", "audience": audience}}}
            assert expected in in_cluster(tmp_path, {"url": f"http://127.0.0.1:{port}"} | login, answers)
