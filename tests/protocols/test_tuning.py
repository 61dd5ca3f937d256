import pytest

from sorbkit.models.regressors.catalogue import Range
from sorbkit.protocols.tuning import best, search


def test_an_interrupted_search_resumes_to_the_same_result(tmp_path):
    space, calls = {"x": Range(-5.0, 5.0, 4.0)}, []

    def losses(parameters, stop=None):
        calls.append(parameters)
        if len(calls) == stop:
            raise KeyboardInterrupt
        yield from [(parameters["x"] - 1) ** 2 + 1] * 3

    with pytest.raises(KeyboardInterrupt):
        search(space, lambda parameters: losses(parameters, stop=9), 20, 0, tmp_path / "s.json")
    resumed = search(space, losses, 20, 0, tmp_path / "s.json")
    assert len(calls) == 21 and resumed == search(space, losses, 20, 0)
    assert best(resumed).parameters["x"] == pytest.approx(1, abs=0.5) and any(trial.pruned for trial in resumed)
