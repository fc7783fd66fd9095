espalier_add_sources(
  Errors.cpp
  InputStream.cpp
  JSONReader.cpp
  Numbers.cpp
  OutputStream.cpp
  Runtime.cpp
)
