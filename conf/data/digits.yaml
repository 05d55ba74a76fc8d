# scikit-learn's handwritten digits, thinned to 14:1 imbalance.
defaults: [_common, _self_]

builtin: digits
