espalier_add_sources(
  InputStream.cpp
  Numbers.cpp
  OutputStream.cpp
  Runtime.cpp
)
