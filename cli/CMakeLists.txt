drey_library(drey_cli)
target_precompile_headers(drey_cli PRIVATE ${DREY_COMMON_HEADERS})
target_link_libraries(drey_cli PUBLIC drey_core)
