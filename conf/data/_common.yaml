# Every data key. Each data set includes this file.
builtin: ???  # the set that is used when no path is given
path: null    # your own file: CSV or TSV (also gzipped), or .npz
label: null   # its column of labels (default: label), or its array in an .npz (default: y)
log: false    # log2(x + 1)
scale: true   # z-score each feature
