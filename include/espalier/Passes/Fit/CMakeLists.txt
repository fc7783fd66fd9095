espalier_add_passes(Fit)
