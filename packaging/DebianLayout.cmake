# A script that cpack runs on the staged files, where Debian differs from an installation by hand.
if(CPACK_GEOKERNELS_UNLICENSED_LASZIP)
  message(FATAL_ERROR "The package would bundle ${CPACK_GEOKERNELS_UNLICENSED_LASZIP} without its "
                      "licence. Run cmake again with -DLASZIP_LICENSE=FILE.")
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man COMMAND_ERROR_IS_FATAL ANY)
