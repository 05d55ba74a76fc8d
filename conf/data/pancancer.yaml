# Synthetic: 10,095 x 13,634 in 19 classes, the shape and class sizes of a pan-cancer compendium.
builtin: pancancer
