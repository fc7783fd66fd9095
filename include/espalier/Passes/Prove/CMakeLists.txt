espalier_add_passes(Prove)
