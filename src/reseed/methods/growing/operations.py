"""The five operations with which a GeSOM ends each epoch, in the paper's order.

They change `linked` in place. Those that remove neurons return a mask of the survivors.
"""

import numpy as np
from numba import njit

from reseed.methods.growing.graph import components, distance, edges, set_link

LEAF_STEP = 0.1


@njit(cache=True)
def prune(weights: np.ndarray, linked: np.ndarray, wins: np.ndarray, least: float) -> np.ndarray:
    """1. Remove idle neurons. The neighbours of each are rejoined by their spanning tree."""
    alive, count = np.ones(len(weights), np.bool_), len(weights)
    for idle in range(len(weights)):
        if wins[idle] >= least or count <= 2:
            continue
        alive[idle], count = False, count - 1
        around = np.flatnonzero(linked[idle])
        for neighbour in around:
            set_link(linked, idle, neighbour, False)
        for joined in range(1, len(around)):  # Prim's rule: around[:joined] is the tree so far
            shortest, inside, outside = np.inf, 0, joined
            for i in range(joined):
                for o in range(joined, len(around)):
                    length = distance(weights, around[i], around[o])
                    if length < shortest:
                        shortest, inside, outside = length, i, o
            set_link(linked, around[inside], around[outside], True)
            around[joined], around[outside] = around[outside], around[joined]
    return alive


@njit(cache=True)
def cut(weights: np.ndarray, linked: np.ndarray, factor: float, locality: float) -> None:
    """2. Cut each edge that is `factor` times longer than usual.

    Usual lies between the mean of all edges (`locality` 0) and that of the others in the same
    sub-network (1). The first misses clusters of unequal density, and the second is noisier.
    """
    part = components(linked)
    total, count = _edge_sums(weights, linked, part)
    overall = total.sum() / max(count.sum(), 1)
    for a, b in edges(linked):
        length, others = distance(weights, a, b), count[part[a]] - 1
        if others or locality < 1:
            local = max(total[part[a]] - length, 0) / others if others else overall
            if length > factor * local**locality * overall ** (1 - locality):
                set_link(linked, a, b, False)


@njit(cache=True)
def drop(linked: np.ndarray, smallest: int) -> np.ndarray:
    """3. Remove very small sub-networks, unless there are no others."""
    part = components(linked)
    alive = np.bincount(part)[part] >= smallest
    return alive if alive.any() else ~alive


@njit(cache=True)
def insert(
    weights: np.ndarray,
    linked: np.ndarray,
    wins: np.ndarray,
    last_won: np.ndarray,
    most: float,
    chain: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """4. Give each busy neuron a new neighbour. Returns the larger network.

    Two busy neighbours share one, midway. Otherwise it is a leaf towards the last sample won,
    except inside a chain, where it splits the edge to the busier side.
    """
    old = size = len(weights)
    waiting = wins > most
    room = old + waiting.sum()
    grown, links = np.empty((room, weights.shape[1])), np.zeros((room, room), np.bool_)
    for a in range(old):
        for f in range(weights.shape[1]):
            grown[a, f] = weights[a, f]
        for b in range(old):
            links[a, b] = linked[a, b]
    for busy in range(old):
        if not waiting[busy]:
            continue
        waiting[busy] = False
        around = np.flatnonzero(links[busy])
        partner, highest = -1, -1
        for other in around:
            if other < old and waiting[other] and wins[other] > highest:
                partner, highest = int(other), wins[other]
        if partner >= 0:
            waiting[partner] = False
        elif chain and len(around) == 2:  # an old neuron comes first, and a new one has no wins
            first, second = int(around[0]), int(around[1])
            partner = second if second < old and wins[second] > wins[first] else first
        towards, step = (grown[partner], 0.5) if partner >= 0 else (last_won[busy], LEAF_STEP)
        for f in range(weights.shape[1]):
            grown[size, f] = grown[busy, f] + step * (towards[f] - grown[busy, f])
        set_link(links, busy, size, True)
        if partner >= 0:
            set_link(links, busy, partner, False)
            set_link(links, size, partner, True)
        size += 1
    return grown[:size], np.ascontiguousarray(links[:size, :size])


@njit(cache=True)
def join(weights: np.ndarray, linked: np.ndarray, factor: float, chain: bool) -> None:
    """5. Link sub-networks that lie within `factor` of their mean edge length, nearest first.

    A tree joins at any two neurons, and a chain only at its ends. Neither ever closes a loop.
    """
    part = components(linked)
    total, count = _edge_sums(weights, linked, part)
    usual, n_parts = total / np.maximum(count, 1), len(total)
    degree = linked.sum(axis=1)
    free = np.flatnonzero(degree < (2 if chain else len(weights)))
    gaps, ends = np.full(n_parts**2, np.inf), np.zeros((n_parts**2, 2), np.int64)
    for a in free:
        for b in free:
            if part[a] < part[b]:
                pair, gap = part[a] * n_parts + part[b], distance(weights, a, b)
                if gap < min(gaps[pair], factor * (usual[part[a]] + usual[part[b]]) / 2):
                    gaps[pair], ends[pair, 0], ends[pair, 1] = gap, a, b
    merged = np.arange(n_parts)
    while gaps.min() < np.inf:
        a, b = ends[gaps.argmin()]
        gaps[gaps.argmin()] = np.inf
        into, gone = merged[part[a]], merged[part[b]]
        if into != gone and not (chain and max(degree[a], degree[b]) == 2):
            set_link(linked, a, b, True)
            degree[a], degree[b] = degree[a] + 1, degree[b] + 1
            merged = np.where(merged == gone, into, merged)


@njit(cache=True)
def _edge_sums(
    weights: np.ndarray, linked: np.ndarray, part: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The summed length and the number of each sub-network's edges."""
    total, count = np.zeros(part.max() + 1), np.zeros(part.max() + 1, np.int64)
    for a, b in edges(linked):
        total[part[a]] += distance(weights, a, b)
        count[part[a]] += 1
    return total, count
