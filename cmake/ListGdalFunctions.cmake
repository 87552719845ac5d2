# A script: writes OUTPUT, which lists the functions of the library GDAL that the ARCHIVES call.
function(list_symbols result pattern)
  execute_process(COMMAND ${NM} --portability ${ARGN} OUTPUT_VARIABLE lines
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "${pattern}" names "${lines}")
  list(TRANSFORM names REPLACE "^\n([A-Za-z0-9_]+).*" "\\1")
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

list_symbols(offered "\n[A-Z][A-Za-z0-9_]+(@[^ ]*)? T" --dynamic --defined-only ${GDAL})
list_symbols(called "\n[A-Z][A-Za-z0-9_]+ U" --undefined-only ${ARCHIVES})
set(others ${called})
list(REMOVE_ITEM others ${offered})
list(REMOVE_ITEM called ${others})
list(JOIN called ") F(" text)
file(WRITE ${OUTPUT} "#define EACH_GDAL_FUNCTION(F) F(${text})\n")
