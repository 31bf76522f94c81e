"""Threads are released from a barrier, each with a connection of its own."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from reviewer.models import Label
from tests.support.studies import BENIGN, start, take
from tests.support.traces import benign

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(calls):
    barrier = Barrier(len(calls))

    def run(call):
        try:
            barrier.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def label_all(client, study):
    done = 0
    while (offered := client.post(f"/api/v1/studies/{study.pk}/next/")).status_code != 204:
        assert client.post(f"/api/v1/assignments/{offered.data['id']}/label/", {"answers": BENIGN}).status_code == 201
        done += 1
    return done


def test_fifty_reviewers_fill_every_seat_once(api, project, upload, add_member):
    upload(project, [benign(f"run-{n}", user=f"Memo {n}") for n in range(20)])
    users = [add_member(f"reviewer-{n}") for n in range(50)]
    study = start(project, users, seats=3)
    done = at_once([partial(label_all, api(user), study) for user in users])

    labels = list(Label.objects.values_list("assignment__item", "assignment__reviewer"))
    assert len(labels) == len(set(labels)) == sum(done) == 60
    assert set(Counter(item for item, _ in labels).values()) == {3}
    assert [place.labelled for place in study.pool.order_by("user")] == done
    assert study.log.filter(kind="label").count() == 60


@pytest.mark.parametrize("practice", [0, 2])
def test_one_persons_simultaneous_requests_get_one_seat_and_store_one_label(api, project, upload, pair, practice):
    upload(project, [benign(f"run-{n}", user=f"Memo {n}") for n in range(6)])
    study, clients = start(project, pair, practice=practice), [api(pair[0]) for _ in range(8)]
    offers = at_once([partial(client.post, f"/api/v1/studies/{study.pk}/next/") for client in clients])
    [seat] = {offer.data["id"] for offer in offers}

    label = {"data": {"answers": BENIGN}, "headers": {"Idempotency-Key": "once"}}
    replies = at_once([partial(client.post, f"/api/v1/assignments/{seat}/label/", **label) for client in clients])
    assert {reply.status_code for reply in replies} == {201}
    assert Label.objects.count() == 1


def test_a_label_that_races_the_close_is_stored_before_it_or_refused(api, lead, project, upload, add_member):
    upload(project, [benign()])
    users = [add_member(f"reviewer-{n}") for n in range(8)]
    study = start(project, users, seats=8)
    urls = {user: f"/api/v1/assignments/{take(study, user).pk}/label/" for user in users}
    labels = [partial(api(user).post, url, {"answers": BENIGN}) for user, url in urls.items()]
    _, *replies = at_once([partial(api(lead).post, f"/api/v1/studies/{study.pk}/close/"), *labels])

    statuses = Counter(reply.status_code for reply in replies)
    assert statuses.keys() <= {201, 409}
    assert Label.objects.count() == statuses[201]
    assert study.log.latest("number").kind == "closed"
