target_sources(kcf_io PRIVATE file.cpp guard.cpp lines.cpp secrets.cpp)

# A prefix such as conda's has GNU libiconv beside pugixml, and its header then hides the C library's.
find_library(KCF_ICONV_LIBRARY iconv PATHS ${PUGIXML_LIBDIR} NO_DEFAULT_PATH)
if(KCF_ICONV_LIBRARY)
  target_link_libraries(kcf_io PUBLIC ${KCF_ICONV_LIBRARY})
endif()
