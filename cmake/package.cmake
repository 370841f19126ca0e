# `cmake --install`, and a .deb from CPack. The program carries its data, so the rest is for people.
include(GNUInstallDirs)
install(TARGETS schedcheck)
# kubectl runs a program of this name for `kubectl schedcheck`.
file(CREATE_LINK schedcheck ${PROJECT_BINARY_DIR}/kubectl-schedcheck SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/kubectl-schedcheck TYPE BIN)

# generated(KIND FILE) installs what `schedcheck completion KIND` prints, under share/.
function(generated kind file)
  set(output ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(TARGET schedcheck POST_BUILD COMMAND schedcheck completion ${kind} > ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()
generated(bash bash-completion/completions/schedcheck)
generated(zsh zsh/vendor-completions/_schedcheck)
generated(fish fish/vendor_completions.d/schedcheck.fish)
generated(man man/man1/schedcheck.1)

install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN "*.md" PATTERN "*.png")
install(DIRECTORY corpus TYPE DOC FILES_MATCHING PATTERN "*.json" PATTERN "*.yaml" PATTERN "*.md")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The schedcheck maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "model checker for the queue and framework of kube-scheduler")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It finds pods that stay pending although they fit, proves QueueingHints,
and tests schedulers against a corpus of scenarios.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
