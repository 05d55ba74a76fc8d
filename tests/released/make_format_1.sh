#!/usr/bin/env bash
# How format-1.tar.xz was made: with commit 0b5da7b as `reseed` and `python`, in an empty folder,
# on a machine called "example". The data is synthetic.
set -euo pipefail

python - <<'END'
import numpy as np
import pandas as pd

rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [40, 25, 11, 4])
X = np.exp(2 + 0.9 * np.eye(6)[groups] + 0.15 * rng.normal(size=(80, 6))).round(2)
frame = pd.DataFrame(X, pd.Index([f"s{i}" for i in range(80)], name="id")).add_prefix("gene")
frame.assign(label=np.array(list("abcd"))[groups]).to_csv("cohort.csv")
frame.assign(made=np.array(["T", "B", "T", "NK"])[groups])[["made"]].to_csv("seurat.csv")
END
printf '_target_: sklearn.cluster.Birch\nthreshold: 0.5\n' > birch.yaml
cat > sweeps.txt <<'END'
run -m method=kmeans k=4,8 seed=range(5) subsample=1,0.8 data.path=cohort.csv rare=[c,d]
run -m method=som,gng,hdbscan,birch.yaml,gap capacity=6 steps=200 max_k=8 seed=0,1 data.path=cohort.csv
run -m method=kmeans k=4 seed=0,1 data.path=cohort.csv data.log=true,false data.pca=3 name=steps
END
while read -ra words; do reseed "${words[@]}"; done < sweeps.txt
reseed import name=cohort file=seurat.csv method=seurat
for name in cohort steps; do reseed report "name=$name"; done
for method in som hdbscan; do
    reseed export name=cohort "config=$method" "out=$method.csv" "model=$method.npz"
    reseed predict "model=$method.npz" data.path=cohort.csv "out=$method-predicted.csv"
done

# The pages are large, and the store's copies of them too. The tables stay.
rm -r multirun mlruns/locks
find . \( -name '*.png' -o -name '*.svg' -o -name '*.gif' -o -name index.html \) -delete
tar --owner=0 --group=0 -cJf ../format-1.tar.xz .
