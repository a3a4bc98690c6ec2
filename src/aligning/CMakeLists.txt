pinna_add_module(aligning GLUE
  SOURCES align.cpp
  USES formats)
