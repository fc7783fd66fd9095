espalier_add_passes(Native)
