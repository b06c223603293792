target_sources(kcf_objects PRIVATE
  archive.cpp backend.cpp clock.cpp cores.cpp cuda_module.cpp envelope.cpp frame.cpp matrix.cpp
  module.cpp numbers.cpp option_table.cpp parallel.cpp version.cpp)
set_property(SOURCE version.cpp TARGET_DIRECTORY kcf_objects
  PROPERTY COMPILE_DEFINITIONS KCF_VERSION="${PROJECT_VERSION}")
