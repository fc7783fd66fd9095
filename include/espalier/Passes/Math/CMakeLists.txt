espalier_add_passes(Math)
