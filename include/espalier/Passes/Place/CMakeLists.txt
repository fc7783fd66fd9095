espalier_add_passes(Place)
