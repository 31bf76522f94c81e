"""The worked examples come from:

- Gwet's README for the R package irrCAC (github.com/kgwet/irrCAC), with its data sets' names.
- Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability", as the documentation of
  github.com/pln-fing-udelar/fast-krippendorff quotes it. irrCAC has the same data as `cac.raw4raters`.
- Cardillo (2007), the help text of `fleiss.m` (github.com/dnafinder/Fleiss).
"""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from scoring.stats.agreement import NO_PAIRS, NO_RANKS, NO_SPREAD, NO_VARIATION, NOT_ONE_PAIR, TOO_RARE, Ratings
from scoring.stats.intervals import Stratum, stratified_share, wilson

FOUR_RATERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")


def table(*raters):
    """One string per rater and one character per item, with a dot for no rating."""
    items = zip(*raters, strict=True)
    return [{rater: label for rater, label in enumerate(item) if label != "."} for item in items]


def distribution(rows):
    """One row per item, with the number of raters who chose each category."""
    return [dict(enumerate(name for name, count in enumerate(row) for _ in range(int(count)))) for row in rows]


def values(items, *categories, **options):
    return {name: each.value for name, each in Ratings(items).agreement(*categories, **options).items()}


def test_two_raters_match_gwets_cont3x3abstractors():
    cells = {"ee": 13, "aa": 20, "an": 7, "na": 4, "nn": 56}
    found = values([dict(enumerate(cell)) for cell, count in cells.items() for _ in range(count)])
    # With two raters, Fleiss' κ is Scott's π.
    assert list(found.values()) == pytest.approx([0.89, 0.7964094, 0.7962397, 0.7972585, 0.8493305], abs=1e-7)


def test_six_raters_match_gwets_distrib_6raters():
    rows = "00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300 10050 02031"
    found = values(distribution(rows.split()))
    assert list(found.values()) == pytest.approx([0.5511111, None, 0.4139265, 0.4204384, 0.4448007], abs=1e-7)


def test_fleiss_kappa_matches_cardillos_fourteen_raters_overall_and_per_category():
    rows = [(0, 0, 0, 0, 14), "02642", "00356", "03920", "22811", "77000", "32630", "25322", "65210", "02237"]
    items = distribution(rows)
    assert values(items)["fleiss_kappa"] == pytest.approx(0.2099, abs=5e-5)
    each = [values(items, read=category.__eq__)["fleiss_kappa"] for category in range(5)]
    assert each == pytest.approx([0.2013, 0.0797, 0.1716, 0.0304, 0.5077], abs=5e-5)


def test_alpha_matches_krippendorffs_four_raters_with_gaps():
    assert values(table(*FOUR_RATERS))["krippendorff_alpha"] == pytest.approx(0.74342, abs=5e-6)
    assert values(table(*FOUR_RATERS), "12345", ordinal=True)["krippendorff_alpha"] == pytest.approx(0.815, abs=5e-4)


def test_ordinal_alpha_leaves_out_what_is_not_on_the_scale():
    unsure = table(*(rater.replace(".", "?") for rater in FOUR_RATERS))
    assert values(unsure, "12345", ordinal=True)["krippendorff_alpha"] == pytest.approx(0.815, abs=5e-4)
    assert Ratings(table("11?", "1??")).agreement("12", ordinal=True)["krippendorff_alpha"].why == NO_RANKS


@pytest.mark.parametrize(
    ("raters", "name", "value", "why"),
    [
        (("a.", ".b"), "raw_agreement", None, NO_PAIRS),
        (("aaa", "aaa"), "cohen_kappa", None, NO_VARIATION),
        (("aaa", "aaa"), "fleiss_kappa", None, NO_VARIATION),
        (("aaa", "aaa"), "krippendorff_alpha", None, NO_VARIATION),
        (("aaa", "aaa"), "gwet_ac1", 1, NO_SPREAD),
        (("ab.", "a.a", ".ba"), "cohen_kappa", None, NOT_ONE_PAIR),
        (("a" * 30 + "b", "a" * 30 + "b"), "cohen_kappa", 1, TOO_RARE),
    ],
)
def test_what_is_missing_says_why(raters, name, value, why):
    assert Ratings(table(*raters)).agreement("ab")[name] == (value, None, None, why)


def test_the_interval_is_close_to_gwets_analytic_one():
    cells = {"ee": 13, "aa": 20, "an": 7, "na": 4, "nn": 56}
    kappa = Ratings([dict(enumerate(cell)) for cell, n in cells.items() for _ in range(n)]).agreement()["cohen_kappa"]
    assert (kappa.low, kappa.high) == pytest.approx((0.68, 0.913), abs=0.02)


def test_replicates_do_not_narrow_the_interval():
    items = table("aaaabbbbab" * 3, "aaabbbbaab" * 3)
    alone = Ratings(items).agreement()["cohen_kappa"]
    assert Ratings(items * 20, list(range(30)) * 20).agreement()["cohen_kappa"] == pytest.approx(alone)
    assert Ratings(items * 20).agreement()["cohen_kappa"].low > alone.low + 0.1


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc"))))
def test_seats_item_order_and_lone_labels_change_nothing(pairs):
    result = Ratings([{"ana": first, "bo": second} for first, second in pairs]).agreement()
    reseated = [{"bo": second, "ana": first} for first, second in reversed(pairs)]
    assert Ratings([*reseated, {"cy": "a"}]).agreement() == result
    assert all(each.why if each.low is None else -1 <= each.low <= each.high <= 1 for each in result.values())


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (81, 263), (10, 10)])
def test_wilson_matches_scipy(hits, trials):
    assert wilson(hits, trials) == pytest.approx(tuple(binomtest(hits, trials).proportion_ci(method="wilson")))


def test_a_stratum_that_was_labelled_whole_adds_no_doubt():
    assert stratified_share([Stratum(3, 10, 10), Stratum(7, 30, 30)]) == (0.25, (0.25, 0.25))


def test_stratified_intervals_cover_a_share_that_hides_in_the_large_stratum():
    draw = random.Random(1)
    strata = [[1] * 80 + [0] * 20, [1] * 40 + [0] * 1960]
    estimates = [
        stratified_share([Stratum(sum(draw.sample(each, 25)), 25, len(each)) for each in strata]) for _ in range(500)
    ]
    assert sum(share for share, _ in estimates) / 500 == pytest.approx(120 / 2100, abs=0.005)
    assert sum(low <= 120 / 2100 <= high for _, (low, high) in estimates) >= 450
