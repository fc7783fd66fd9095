espalier_add_passes(Route)
