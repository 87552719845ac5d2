target_sources(points PRIVATE attributes.c careful.c columns.c decode.c doubts.c encode.c
                              encoding.c labels.c layout.c model.c names.c number.c
                              rewriter.c search.c shortest.c source.c table.c titles.c totals.c
                              writer.c)

# Where GNU libiconv lies beside GDAL, as under conda, its header hides the C library's.
find_library(ICONV_LIBRARY iconv PATHS ${GDAL_LIBDIR} NO_DEFAULT_PATH)
if(ICONV_LIBRARY)
  target_link_libraries(points PRIVATE ${ICONV_LIBRARY})
endif()
