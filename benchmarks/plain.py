"""The growing networks in plain NumPy, slow and easy to check. The tests hold the kernels to them.

A network is a dict of weight vectors and a dict of neighbour sets, both keyed by neuron.
"""

from itertools import combinations, count

import numpy as np

from reseed.methods.gesom import GeSOM

Weights = dict[int, np.ndarray]
Links = dict[int, set[int]]


def hops_from(links: Links, first: int, reach: float = np.inf) -> dict[int, int]:
    hops, queue = {first: 0}, [first]
    for a in queue:
        for b in links[a] - hops.keys() if hops[a] < reach else ():
            hops[b] = hops[a] + 1
            queue.append(b)
    return hops


def present(
    samples: np.ndarray, weights: Weights, links: Links, rate: float, sigma: float
) -> tuple[dict[int, int], Weights]:
    """One epoch. Returns each neuron's wins, and the last sample that it won."""
    names, matrix = list(weights), np.array(list(weights.values()))
    kernel = np.zeros((len(names), len(names)))
    for row, name in enumerate(names):
        hops = hops_from(links, name, max(1, round(2.5 * sigma)))
        kernel[row] = np.exp(-np.square([hops.get(n, np.inf) for n in names]) / (2 * sigma**2))
    wins, last_won = dict.fromkeys(names, 0), {}
    for sample in samples:
        difference = sample - matrix
        winner = (difference**2).sum(axis=1).argmin()
        matrix += rate * kernel[winner, :, None] * difference
        wins[names[winner]] += 1
        last_won[names[winner]] = sample
    weights.update(zip(names, matrix, strict=True))
    return wins, last_won


def gesom(model: GeSOM, samples: np.ndarray, rng: np.random.RandomState) -> tuple[Weights, Links]:
    rules, mix, fresh = model.rules, model.rules.locality, count(2)
    busy = max(4, rules.busy * np.sqrt(len(samples)))
    cut, join = model._thresholds(samples)
    weights = dict(enumerate(samples[rng.choice(len(samples), 2, replace=False)]))
    links = {0: {1}, 1: {0}}

    def length(a: int, b: int) -> float:
        return float(np.linalg.norm(weights[a] - weights[b]))

    def link(a: int, b: int) -> None:
        links[a].add(b)
        links[b].add(a)

    def unlink(a: int, b: int) -> None:
        links[a].remove(b)
        links[b].remove(a)

    def remove(neuron: int) -> None:
        for other in list(links[neuron]):
            unlink(neuron, other)
        del weights[neuron], links[neuron]

    def parts() -> list[dict[int, int]]:
        found: list[dict[int, int]] = []
        for neuron in weights:
            if not any(neuron in part for part in found):
                found.append(hops_from(links, neuron))
        return found

    def lengths(part: dict[int, int]) -> dict[tuple[int, int], float]:
        return {(a, b): length(a, b) for a in part for b in links[a] if a < b}

    schedule = np.linspace(*zip(rules.rates, rules.sigmas, strict=True), model.epochs)
    for epoch, (rate, sigma) in enumerate(schedule):
        shuffled = samples[rng.permutation(len(samples))]
        wins, last_won = present(shuffled, weights, links, rate, sigma)

        for neuron in list(weights):
            if wins[neuron] < max(1, rules.idle * busy) and len(weights) > 2:
                pairs = sorted(combinations(links[neuron], 2), key=lambda pair: length(*pair))
                remove(neuron)
                for a, b in pairs:
                    if b not in hops_from(links, a):
                        link(a, b)

        if epoch >= rules.warm_up * model.epochs:
            overall = np.mean([*lengths(dict.fromkeys(weights, 0)).values()] or [0])
            for edges in map(lengths, parts()):
                for edge, own in edges.items():
                    others = [other for key, other in edges.items() if key != edge]
                    local = np.mean(others or [overall])
                    if (others or mix < 1) and own > cut * local**mix * overall ** (1 - mix):
                        unlink(*edge)
            small = [n for part in parts() if len(part) < rules.smallest for n in part]
            for neuron in small if len(small) < len(weights) else ():
                remove(neuron)

        waiting = [n for n in weights if wins[n] > busy and epoch < model.epochs - 1]
        while waiting:
            neuron, new = waiting.pop(0), next(fresh)
            around = sorted(links[neuron])
            choices = [n for n in around if n in waiting] or (
                around if rules.chain and len(around) == 2 else []
            )
            links[new] = set()
            if choices:
                partner = max(choices, key=lambda n: wins.get(n, 0))
                waiting = [n for n in waiting if n != partner]
                weights[new] = (weights[neuron] + weights[partner]) / 2
                unlink(neuron, partner)
                link(new, partner)
            else:
                weights[new] = weights[neuron] + 0.1 * (last_won[neuron] - weights[neuron])
            link(neuron, new)

        def free(neuron: int) -> bool:
            return not rules.chain or len(links[neuron]) < 2

        near = []
        usual = [(part, np.mean([*lengths(part).values()] or [0])) for part in parts()]
        for (one, first), (other, second) in combinations(usual, 2):
            gaps = ((length(a, b), a, b) for a in filter(free, one) for b in filter(free, other))
            if (gap := min(gaps))[0] < join * (first + second) / 2:
                near.append(gap)
        for _, a, b in sorted(near):
            if free(a) and free(b) and b not in hops_from(links, a):
                link(a, b)
    return weights, links


def gng(
    pair: np.ndarray, samples: np.ndarray, capacity: int, max_age: int = 40
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and links after these samples. An age of -1 is no edge."""
    weights, errors, ages = pair.copy(), np.zeros(2), np.array([[-1, 0], [0, -1]])
    for step, sample in enumerate(samples, 1):
        squared = ((sample - weights) ** 2).sum(axis=1)
        winner, runner_up = np.argpartition(squared, 1)[:2]
        errors[winner] += squared[winner]
        around = ages[winner] >= 0
        weights[winner] += 0.05 * (sample - weights[winner])
        weights[around] += 0.0006 * (sample - weights[around])
        ages[winner, around] += 1
        ages[winner, runner_up] = 0
        expired = ages[winner] > max_age
        ages[winner, expired] = -1
        ages[:, winner] = ages[winner]
        if expired.any():
            kept = (ages >= 0).any(axis=1)
            weights, errors, ages = weights[kept], errors[kept], ages[np.ix_(kept, kept)]
        if step % 100 == 0 and len(weights) < capacity:
            worst = errors.argmax()
            ends = [worst, np.where(ages[worst] >= 0, errors, -1).argmax()]
            errors[ends] /= 2
            weights = np.vstack([weights, weights[ends].mean(axis=0)])
            errors, ages = (
                np.append(errors, errors[worst]),
                np.pad(ages, (0, 1), constant_values=-1),
            )
            ages[ends, ends[::-1]] = -1
            ages[-1, ends] = ages[ends, -1] = 0
        errors *= 0.995
    return weights, ages >= 0
