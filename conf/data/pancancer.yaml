# Synthetic: 10,095 x 13,634 in 19 classes, the shape and class sizes of a pan-cancer compendium.
defaults: [_common, _self_]

builtin: pancancer
