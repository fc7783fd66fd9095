espalier_add_dialect(F18A f18a)
espalier_add_interfaces(F18AInterfaces)
espalier_tablegen(F18ABase.td F18AAttrs.h.inc -gen-attrdef-decls
                  -attrdefs-dialect=f18a)
espalier_tablegen(F18ABase.td F18AAttrs.cpp.inc -gen-attrdef-defs
                  -attrdefs-dialect=f18a)
