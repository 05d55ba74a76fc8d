"""The cores of the growing networks.

A network is two arrays: `weights` (n_neurons, n_features), and `linked` (n_neurons, n_neurons),
which is true for each edge, both ways round.
"""
