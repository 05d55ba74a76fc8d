# Only the markers' channels, as arcsinh(x / 150) for flow and arcsinh(x / 5) for mass cytometry.
builtin: null
assay: cytometry
scale: false
