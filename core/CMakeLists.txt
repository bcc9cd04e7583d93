drey_library(drey_core)
target_precompile_headers(drey_core PRIVATE ${DREY_COMMON_HEADERS})

if(TARGET yaml-cpp::yaml-cpp)
    set(yaml yaml-cpp::yaml-cpp)
else()
    set(yaml yaml-cpp)
endif()
target_link_libraries(drey_core PUBLIC Qt6::Core Qt6::Gui Qt6::Network Qt6::WebSockets Qt6::Sql tl::expected PRIVATE ${yaml} qt6keychain OpenSSL::SSL LibArchive::LibArchive ${MURMURHASH})

file(GLOB sample CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/sample/*.java")
qt_add_resources(drey_core sample PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${sample})
