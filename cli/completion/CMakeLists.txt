add_library(completion OBJECT bash.c main.c values.c zsh.c)

# add_completions(NAME) links the command NAME with a command_main that writes its completions.
function(add_completions name)
  add_executable(${name}_completion)
  target_link_libraries(${name}_completion PRIVATE completion ${name}_objects gpu)
  set(folder ${PROJECT_BINARY_DIR}/completions)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${folder}/${name} ${folder}/_${name}
                     COMMAND ${name}_completion ${folder}/${name} ${folder}/_${name}
                     DEPENDS ${name}_completion)
  add_custom_target(${name}_completions ALL DEPENDS ${folder}/${name})
  install(FILES ${folder}/${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${folder}/_${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endfunction()
