"""Teams. Work stays in the folder of whoever handed it in, and one hand-in counts for everyone."""
