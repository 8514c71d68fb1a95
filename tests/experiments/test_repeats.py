import copy
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import lecturelib as ll

VALUES = np.random.default_rng(0).exponential(size=400)


def test_summaries_agree_with_scipy():
    found = ll.Repeats(VALUES, "risk")
    assert found.mean() == np.mean(found) == pytest.approx(VALUES.mean())
    assert found.standard_error == pytest.approx(stats.sem(VALUES))
    assert found.median() == np.median(found) == pytest.approx(np.median(VALUES))
    assert found.std() == pytest.approx(VALUES.std())
    assert 3 * stats.sem(VALUES) < found.mean().error < 5 * stats.sem(VALUES)
    expected = [
        VALUES.mean(),
        round(found.mean().error, 2),
        *np.quantile(VALUES, [0.1, 0.5, 0.9]),
    ]
    shown = [float(cell) for cell in repr(found).splitlines()[2].replace("±", "").split()[1:]]
    assert shown == pytest.approx(expected, rel=0.02)
    (line,) = found.plot().panels[0].lines
    x, share = line.get_xydata()[1:].T
    assert stats.ecdf(VALUES).cdf.evaluate(x) == pytest.approx(share, abs=1.01 / 400)


@pytest.mark.parametrize("repeats", [200, 5000])
@pytest.mark.parametrize(
    ("law", "heavy"),
    [
        (stats.norm(), False),
        (stats.expon(), False),
        (stats.chi2(1), False),
        (stats.cauchy(), True),
        (stats.pareto(0.7), True),
    ],
)
def test_heavy_tails_are_told_from_light_ones(law, heavy, repeats):
    runs = law.rvs((100, repeats), random_state=0)
    assert sum(ll.Repeats(run).reliable == heavy for run in runs) <= 10


def test_a_missing_or_infinite_value_is_never_dropped_silently():
    gapped = ll.Repeats([*VALUES, np.nan], "risk")
    with pytest.warns(UserWarning, match="leaves out 1 of") as warned:
        mean, median, ends = gapped.mean(), gapped.median(), gapped.quantile([0, 1])
    assert len(warned) == 3 and all("leaves out 1 of" in repr(each) for each in (mean, median))
    assert [mean, median, *ends] == pytest.approx(
        [VALUES.mean(), *np.quantile(VALUES, [0.5, 0, 1])]
    )
    with pytest.raises(ValueError, match="None of the 2"):
        ll.Repeats([np.nan] * 2).median()
    assert gapped.existing.mean() == pytest.approx(VALUES.mean())
    assert "risk: 1 of 401 repeats have no value" in repr(gapped)
    endless = ll.Repeats([*VALUES, np.inf])
    assert not endless.mean().reliable
    assert endless.quantile([0.5, 1]).tolist() == [np.sort(VALUES)[200], np.inf]


def test_a_rare_event_is_no_heavy_tail_if_the_values_are_bounded():
    rare = [0.0] * 99 + [0.2]
    assert not ll.Repeats(rare).reliable
    assert ll.Repeats(rare, bounded=True).standard_error == pytest.approx(stats.sem(rare))


@pytest.mark.parametrize("chance", [0.001, 0.005, 0.02])
def test_the_error_of_a_rate_covers_events_that_were_seldom_or_never_seen(chance):
    counts = np.arange(30)
    means = [ll.Repeats(np.arange(200) < k, bounded=True).mean() for k in counts]
    missed = [abs(mean - chance) > mean.error for mean in means]
    assert stats.binom.pmf(counts, 200, chance) @ missed < 0.003


def test_formatting_does_not_hide_an_error_or_a_doubt():
    heavy = ll.Repeats(1 / VALUES**2).mean()
    assert "unreliable" in f"{heavy}"
    assert " ± " in f"{ll.Repeats(VALUES).mean()}"
    assert f"{ll.Repeats(VALUES).mean():.2f}" == f"{VALUES.mean():.2f}"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_is_the_same_in_every_way(clone):
    found = ll.Repeats([0.0] * 99 + [0.2], "lower estimate", bounded=True)
    assert repr(clone(found)) == repr(found)
    assert repr(clone(found.mean())) == repr(found.mean())


def test_a_selection_keeps_its_name_but_arithmetic_does_not():
    found = ll.Repeats(VALUES, "lower estimate", bounded=True)
    for part in (found[:50], found[found > 1]):
        assert (part.name, part.bounded) == ("lower estimate", True)
    assert ((1 / found).name, (1 / found).bounded) == ("value", False)


def test_samples_are_fresh_and_as_many_as_asked():
    P = ll.NoisyLinear([1.0], noise=1.0)
    drawn = np.array([y for _, y in ll.samples(P, n=300, repeats=1000, rng=0)])
    assert drawn.shape == (1000, 300)
    assert len(np.unique(drawn)) == drawn.size


def test_memory_does_not_grow_with_the_samples_already_seen():
    P, peaks = ll.NoisyCurve(np.sin, noise=0.3), []
    for repeats in (1500, 15_000):
        tracemalloc.start()
        ll.bias_variance(ll.Polynomials(2), P, n=200, repeats=repeats, rng=0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
