"""Right answers to problem set 15, written differently from its own solutions."""

import itertools
import math

import numpy as np
from scipy import optimize

import lecturelib as ll


def knn_predict(X, y, k, X_new):
    def nearest(x):
        return sorted(range(len(X)), key=lambda i: (max(abs(X[i] - x)), i))[:k]

    return np.array([sum(y[i] for i in nearest(x)) / k for x in X_new])


def vote_limit(p, eta, k):
    labels = np.array(list(itertools.product([-1, 1], repeat=k + 1)))
    wrong = (1 - np.sign(labels[:, 0] * labels[:, 1:].sum(axis=1))) / 2
    return p @ [np.where(labels == 1, each, 1 - each).prod(axis=1) @ wrong for each in eta]


def histogram_mean_excess(q, means, variances, sigma, n):
    total = 0.0
    for mass, mean, variance in zip(q, means, variances, strict=True):
        for count in range(n + 1):
            chance = math.comb(n, count) * mass**count * (1 - mass) ** (n - count)
            error = (variance + sigma**2) / count if count else mean**2
            total += mass * chance * (variance + error)
    return total


def answer_three_neighbours(x, y, query):
    return ll.NearestNeighbours(3)(x, y)([query])[0]


def answer_the_limit_of_one_neighbour(p, a, b):
    return vote_limit(np.array([p, 1 - p]), [a, b], 1)


def answer_the_best_bound(sigma, G, n):
    return optimize.minimize_scalar(lambda k: sigma**2 / k + 4 * G**2 * k / n, bounds=(1, n)).x
