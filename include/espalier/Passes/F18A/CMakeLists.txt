espalier_add_passes(F18A)
