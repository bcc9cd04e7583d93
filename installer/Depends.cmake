# No linker sees what is loaded at run time, and the packages that hold it differ between releases.
set(loaded
    platforms/libqxcb.so platforms/libqoffscreen.so sqldrivers/libqsqlite.so tls/libqopensslbackend.so
    imageformats/libqsvg.so iconengines/libqsvgicon.so)
list(TRANSFORM loaded PREPEND "${CPACK_DREY_QT_PLUGINS}/")
list(APPEND loaded "${CPACK_DREY_OPENSSL}/ossl-modules/legacy.so")

set(packages ca-certificates fonts-dejavu-core fonts-inter fonts-jetbrains-mono hicolor-icon-theme)
foreach(file IN LISTS loaded)
    execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    list(APPEND packages ${owner})
endforeach()
list(REMOVE_DUPLICATES packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
