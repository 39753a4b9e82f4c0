import base64
import json
import sys
import threading

import pytest

from evalreport.audit import timestamp
from evalreport.plan.canonical import digest
from tests.audit.authority import Authority, serving


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


def stamped(project, authority):
    with serving(authority.reply) as url:
        return project.register("--timestamp-url", url)


def test_a_token_is_checked_offline_by_us_and_by_openssl(project, authority):
    plan = stamped(project, authority)
    assert "this plan existed by" in project.succeed("verify", "--plan-only", "--tsa-cert", authority.root)
    assert "not checked" in project.succeed("verify", "--plan-only")
    assert project.run()["registration"]["timestamp"]["covers_plan"] is True

    text = project.entry("registered").read_text()
    assert "private" not in text
    (authority.folder / "reply.tsr").write_bytes(base64.b64decode(json.loads(text)["timestamp"]["response"]))
    assert b"OK" in authority.openssl(f"ts -verify -in reply.tsr -digest {plan} -CAfile root.pem")


@pytest.mark.parametrize("order", [1, -1])
def test_the_embedded_chain_may_come_in_either_order(project, authority, order):
    leaf, root = (authority.openssl(f"x509 -in {name}.pem -outform DER") for name in ("signer", "root"))

    def reply(query):
        status, token = authority.reply(query)
        (chain,) = (both for both in (leaf + root, root + leaf) if both in token)
        return status, token.replace(chain, b"".join([leaf, root][::order]))

    with serving(reply) as url:
        project.register("--timestamp-url", url)
    assert "Timestamp: valid" in project.succeed("verify", "--plan-only", "--tsa-cert", authority.root)


def test_another_authoritys_certificate_or_no_certificate_at_all_is_refused(project, authority, tmp_path_factory):
    stamped(project, authority)
    other = Authority(tmp_path_factory.mktemp("other"))
    assert "does not verify" in project.refuse("verify", "--plan-only", "--tsa-cert", other.root)
    assert "not a certificate" in project.refuse("verify", "--plan-only", "--tsa-cert", project.config, code=2)
    assert "cannot be read" in project.refuse("verify", "--plan-only", "--tsa-cert", "absent.pem", code=2)


@pytest.mark.parametrize("forged", ["plan", "time"])
def test_a_token_moved_to_another_plan_or_time_fails_even_in_a_rewritten_ledger(project, authority, forged):
    stamped(project, authority)
    path = project.entry("registered")
    entry = json.loads(path.read_text())
    if forged == "plan":
        project.edit({"decision.primary_metric": "rmse"})
        entry["plan"]["decision"]["primary_metric"] = "rmse"
        entry["digest"] = digest(entry["plan"])
    else:
        entry["timestamp"]["time"] = "2020-01-01T00:00:00Z"
    del entry["sha256"]
    path.unlink()
    path.with_name(f"{digest(entry)}.json").write_text(json.dumps(entry | {"sha256": digest(entry)}))
    project.succeed("verify", "--plan-only")
    assert "does not verify" in project.refuse("verify", "--plan-only", "--tsa-cert", authority.root)


def test_a_token_covers_an_amended_plan_only_if_the_amendment_has_its_own(project, authority):
    stamped(project, authority)
    project.amend({"decision.primary_metric": "rmse"})
    assert "not this one" in project.succeed("verify", "--plan-only", "--tsa-cert", authority.root)
    assert project.run()["registration"]["timestamp"]["covers_plan"] is False
    with serving(authority.reply) as url:
        project.amend({"decision.primary_metric": "mse"}, "--timestamp-url", url)
    assert project.run()["registration"]["timestamp"]["covers_plan"] is True


def test_a_certificate_for_a_plan_with_no_token_fails(project, authority):
    project.register()
    assert "without a timestamp" in project.refuse("verify", "--plan-only", "--tsa-cert", authority.root)


def fails(project, url, code=4):
    message = project.refuse("register", "--seen-results", "no", "--timestamp-url", url, code=code)
    assert not project.ledger.exists()
    assert "private" not in message
    return message


@pytest.mark.parametrize(
    ("answer", "cause"),
    [((500, b""), "status 500"), ((302, b""), "status 302"), ((200, b"<html>"), "not an RFC 3161"), (None, "closed")],
)
def test_a_failed_request_registers_nothing(project, answer, cause):
    with serving(lambda query: answer) as url:
        assert cause in fails(project, url)


def test_a_refusal_or_a_replayed_token_registers_nothing(project, authority, tmp_path_factory):
    with serving(Authority(tmp_path_factory.mktemp("picky"), digests="sha512").reply) as url:
        assert "refused" in fails(project, url)
    replayed = authority.reply(authority.openssl(f"ts -query -sha256 -cert -digest {'0' * 64}"))
    with serving(lambda query: replayed) as url:
        assert "another request" in fails(project, url)


def test_a_request_that_times_out_registers_nothing(project, monkeypatch):
    monkeypatch.setattr(timestamp, "TIMEOUT", 0.3)
    done = threading.Event()
    with serving(lambda query: done.wait() and None) as url:
        try:
            assert "no answer" in fails(project, url)
        finally:
            done.set()


def test_an_address_that_is_not_http_or_a_missing_library_is_a_usage_error(project, monkeypatch):
    assert "http or https" in fails(project, project.config.as_uri(), code=2)
    monkeypatch.setitem(sys.modules, "rfc3161_client", None)
    with serving(lambda query: None) as url:
        assert "pip install" in fails(project, url, code=2)
