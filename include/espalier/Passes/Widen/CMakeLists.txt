espalier_add_passes(Widen)
