add_executable(print_rules EXCLUDE_FROM_ALL print_rules.cpp)
target_link_libraries(print_rules PRIVATE whittle_core nlohmann_json::nlohmann_json)
target_compile_options(print_rules PRIVATE -O0)
