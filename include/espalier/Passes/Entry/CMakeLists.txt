espalier_add_passes(Entry)
