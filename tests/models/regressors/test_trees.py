import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor

from sorbkit.models.regressors.trees import Trees

X = np.random.default_rng(0).normal(size=(300, 3))
Y = X[:, 0] + X[:, 1] * X[:, 2]


def test_votes_for_classes_are_those_of_scikit_learn():
    classes = np.digitize(Y, [-1, 0, 1])
    forest = RandomForestClassifier(10, min_samples_leaf=3, random_state=0).fit(X, classes)
    assert Trees.taken_from(forest, X, classes).votes(X * 1.1) == pytest.approx(forest.predict_proba(X * 1.1))


@pytest.mark.parametrize("kind", [RandomForestRegressor, ExtraTreesRegressor])
def test_a_row_on_a_threshold_goes_the_way_that_it_does_in_scikit_learn(kind):
    forest = kind(5, random_state=0).fit(X[:, :1], Y)
    on = np.concatenate([tree.tree_.threshold for tree in forest.estimators_]).astype(np.float32)
    rows = np.concatenate([np.nextafter(on, -np.inf), on, np.nextafter(on, np.inf)])[:, None]
    assert Trees.taken_from(forest, X[:, :1], Y).predict(rows) == pytest.approx(forest.predict(rows))


def test_trees_of_one_leaf_vote_for_it():
    y = np.full(len(X), 7.0)
    trees = Trees.from_arrays(Trees.taken_from(RandomForestRegressor(2).fit(X, y), X, y).arrays())
    assert trees.predict(X * 1e300) == pytest.approx(7)
