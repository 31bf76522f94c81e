from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from reviewer.studies import log
from scoring.results import hash_chain


@pytest.mark.django_db(transaction=True)
def test_fifty_writers_at_once_leave_one_chain_with_every_entry(run_study):
    study, barrier = run_study(ana="B"), Barrier(50)

    def write(writer):
        barrier.wait()
        try:
            log.append(study, "probe", writer=writer)
        finally:
            connection.close()

    with ThreadPoolExecutor(50) as threads:
        list(threads.map(write, range(50)))
    previous = hash_chain.START
    for number, entry in enumerate(study.log.order_by("number"), 1):
        previous = hash_chain.link(previous, number, entry.at, entry.kind, entry.data)
        assert entry.hash == previous
    assert sorted(entry.data["writer"] for entry in study.log.filter(kind="probe")) == list(range(50))


def test_an_entry_takes_three_queries_and_holds_no_text(run_study, django_assert_num_queries):
    study = run_study(ana="B", note="canary-7f3a")
    with django_assert_num_queries(3):
        log.append(study, "probe")
    assert "canary" not in str(list(study.log.values()))
