espalier_add_dialect(Spatial spatial)
espalier_add_interfaces(SpatialInterfaces)
espalier_tablegen(PortOps.td PortOps.h.inc -gen-op-decls)
espalier_tablegen(PortOps.td PortOps.cpp.inc -gen-op-defs)
espalier_tablegen(SpatialTypes.td SpatialAttrs.h.inc -gen-attrdef-decls
                  -attrdefs-dialect=spatial)
espalier_tablegen(SpatialTypes.td SpatialAttrs.cpp.inc -gen-attrdef-defs
                  -attrdefs-dialect=spatial)
espalier_tablegen(SpatialTypes.td SpatialEnums.h.inc -gen-enum-decls)
espalier_tablegen(SpatialTypes.td SpatialEnums.cpp.inc -gen-enum-defs)
espalier_tablegen(SpatialTypes.td SpatialTypes.h.inc -gen-typedef-decls
                  -typedefs-dialect=spatial)
espalier_tablegen(SpatialTypes.td SpatialTypes.cpp.inc -gen-typedef-defs
                  -typedefs-dialect=spatial)
