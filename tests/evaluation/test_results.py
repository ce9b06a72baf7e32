import numpy as np
import pytest
from scipy.stats import friedmanchisquare, ttest_rel, wilcoxon

from driftnose.evaluation import Case, Outcome, Results
from driftnose.evaluation.figures import plot_ranks
from driftnose.evaluation.text_tables import TextTable


def results(scores):
    """From {(method, budget): whole percentages of shape (batches, seeds)}."""
    truth, picked = np.zeros(100, int), np.empty(0, int)
    return Results(
        {
            Case(1, method, "fair", budget, "old", str(batch), seed, 1): Outcome.of(
                picked, truth == 0, truth, (np.arange(100) >= score).astype(int), 1.0
            )
            for (method, budget), table in scores.items()
            for (batch, seed), score in np.ndenumerate(table)
        }
    )


A, B, C = np.random.default_rng(0).integers(50, 100, (3, 5, 3))


def test_the_summary_is_the_mean_of_batches_and_its_spread_over_seeds():
    row = results({("a", 5): A}).summary().row(0, named=True)
    assert row["accuracy"] == pytest.approx(A.mean())
    assert row["spread"] == pytest.approx(A.mean(axis=0).std(ddof=1))
    assert results({("a", 5): A}).by_batch()["accuracy"].to_list() == pytest.approx(A.mean(axis=1))


def test_intervals_are_those_of_a_paired_t_test():
    a, b, axis = A, B, 1
    row = results({("a", 5): a, ("b", 5): b}).differences(0.9).row(0, named=True)
    assert (row["method"], row["against"]) == ("a", "b")
    expected = ttest_rel(a.mean(axis), b.mean(axis)).confidence_interval(0.9)
    assert (row["low"], row["high"]) == pytest.approx(expected)


def test_budgets_are_not_mixed_but_a_method_without_labels_meets_each():
    scores = {("a", 5): A, ("a", 9): B, ("b", 5): C, ("b", 9): A, ("none", 0): C}
    found = results(scores).differences().filter(method="a").select("against", "budget", "difference").rows()
    assert {row[:2]: row[2] for row in found} == pytest.approx(
        {("b", 5): (A - C).mean(), ("b", 9): (B - A).mean(), ("none", 5): (A - C).mean(), ("none", 9): (B - C).mean()}
    )


def test_one_trial_has_no_spread_or_interval_and_one_method_no_differences():
    single = results({("a", 5): A[:1, :1], ("b", 5): B[:1, :1]})
    assert single.summary()["spread"].to_list() == single.differences()["low"].to_list() == [None, None]
    assert results({("a", 5): A}).differences().is_empty()


def test_seeds_of_one_batch_are_no_evidence():
    one = results({("a", 5): np.full((1, 30), 90), ("b", 5): np.arange(30)[None], ("c", 5): np.arange(30)[None] + 9})
    assert set(one.differences().select("low", "high", "p", "p_holm").rows()) == {(None,) * 4}
    assert set(one.ranks().select("friedman_p", "critical_difference").rows()) == {(None, None)}


def test_p_values_are_wilcoxons_over_batches_with_holms_correction_for_all_pairs():
    a, b, c = np.random.default_rng(1).integers(40, 70, (3, 9, 2)) + np.array([25, 10, 0])[:, None, None]
    found = {
        row[:2]: row[2:]
        for row in results({("a", 5): a, ("b", 5): b, ("c", 5): c})
        .differences()
        .select("method", "against", "p", "p_holm")
        .rows()
    }
    plain = {pair: wilcoxon(x.mean(1), y.mean(1)).pvalue for pair, x, y in (("ab", a, b), ("ac", a, c), ("bc", b, c))}
    floor = 0
    for factor, pair in zip((3, 2, 1), sorted(plain, key=plain.get), strict=True):
        floor = max(floor, factor * plain[pair])
        assert found[*pair] == found[*pair[::-1]] == pytest.approx((plain[pair], floor))


def test_ranks_follow_friedman_and_demsars_table():
    ranks = results({("a", 5): A, ("b", 5): B, ("none", 0): C // 4}).ranks()
    assert ranks.select("method", "rank").row(-1) == ("none", 3)
    assert ranks["friedman_p"][0] == pytest.approx(friedmanchisquare(A.mean(1), B.mean(1), (C // 4).mean(1)).pvalue)
    assert ranks["critical_difference"][0] == pytest.approx(2.343 * np.sqrt(3 * 4 / (6 * 5)), abs=1e-3)


def test_two_methods_are_ranked_by_the_exact_sign_test():
    assert results({("a", 5): A, ("b", 5): A - 1}).ranks()["friedman_p"][0] == pytest.approx(2 / 2**5)


def test_methods_that_never_differ_have_p_of_one():
    same = results({(name, 5): A for name in "abc"})
    assert {*same.differences()["p_holm"], *same.ranks()["friedman_p"]} == {1}


def test_a_curves_band_is_the_interval_over_batches():
    row = results({("a", 5): A}).curves().row(0, named=True)
    assert (row["low"], row["high"]) == pytest.approx(ttest_rel(A.mean(1), np.zeros(5)).confidence_interval())


def test_the_rank_plot_joins_only_methods_within_the_critical_difference():
    base = np.tile(np.arange(20)[:, None] % 2, 2)
    (axes,) = plot_ranks(results({("a", 5): 90 + base, ("b", 5): 91 - base, ("$c", 5): 50 + base})).axes
    assert [line.get_xdata().round(1).tolist() for line in axes.lines if line.get_linewidth() > 2] == [[1.5, 1.5]]


def test_names_stay_text_in_latex_and_markdown():
    table = TextTable("5% & more", ["method", "gap"], [["[a_b|c]\\input{x}", "-1.5 ± 0.2"]])
    assert r"{[}a\_b\textbar{}c{]}\textbackslash{}input\{x\} & $-$1.5 $\pm$ 0.2 \\" in table.latex()
    assert r"\caption{5\% \& more}" in table.latex()
    assert r"| \[a_b\|c]\\input{x} | -1.5 ± 0.2 |" in table.markdown()
