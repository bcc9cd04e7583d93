add_executable(drey-cli CliMain.cpp)
target_link_libraries(drey-cli PRIVATE drey_cli)

add_executable(drey WindowMain.cpp)
target_link_libraries(drey PRIVATE drey_ui)
