# CPack runs this on the installed tree. It moves what Debian keeps in places of its own.

set(share ${CPACK_TEMPORARY_INSTALL_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(CREATE_LINK LICENSE ${share}/doc/culprit/copyright COPY_ON_ERROR SYMBOLIC)
file(GLOB pages ${share}/man/man1/*)
execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX ${share}/.. COMMAND_ERROR_IS_FATAL ANY)
