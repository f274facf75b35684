"""Work in the background."""

import threading

import pytest

from mcplay.errors import McplayError
from mcplay.jobs import Job, start_python


def test_news_follows_each_new_status_and_the_result():
    def work(job):
        for status in ("half", "half", "nearly"):
            job.report(status)
        return 42

    heard = []
    assert Job("test", work, lambda job: heard.append((job.status, job.result))).start().wait(30)
    assert heard == [("half", None), ("nearly", None), ("nearly", 42)]


def test_an_error_is_handed_over():
    heard = []
    job = Job("test", lambda _: 1 / 0, lambda job: heard.append(type(job.error))).start()
    assert job.wait(30) and heard == [ZeroDivisionError]
    with pytest.raises(McplayError, match="division by zero"):
        _ = job.result


def test_a_cancelled_job_has_no_news_and_no_result():
    may_end, heard = threading.Event(), []
    job = Job("test", lambda _: may_end.wait(30), heard.append).start()
    job.cancel()
    assert not job.wait(0)
    may_end.set()
    assert job.wait(30) and job.result is None and heard == []


def test_a_child_runs_a_modules_main_and_ignores_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "json.py").write_text("raise SystemExit(9)")
    child = start_python("json.tool", "--compact", piped=True)
    assert child.communicate(b"[1, 2]")[0].strip() == b"[1,2]"
