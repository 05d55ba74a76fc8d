# Synthetic: five separated volumes in the plane.
builtin: shapes
scale: false
