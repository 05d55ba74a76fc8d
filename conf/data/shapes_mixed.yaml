# Synthetic: two volumes and three thin shells in the plane.
builtin: shapes_mixed
scale: false
