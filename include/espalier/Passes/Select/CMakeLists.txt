espalier_add_passes(Select)
