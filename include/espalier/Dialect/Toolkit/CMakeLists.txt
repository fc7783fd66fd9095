espalier_add_dialect(Toolkit toolkit)
espalier_tablegen(ToolkitBase.td ToolkitAttrs.h.inc -gen-attrdef-decls
                  -attrdefs-dialect=toolkit)
espalier_tablegen(ToolkitBase.td ToolkitAttrs.cpp.inc -gen-attrdef-defs
                  -attrdefs-dialect=toolkit)
