# scikit-learn's handwritten digits, thinned to 14:1 imbalance.
builtin: digits
