# A libFuzzer program for each folder of seeds. They link only where KCF_SANITIZE has
# fuzzer-no-link; other builds list them for clang-tidy's sake.

find_package(JPEG REQUIRED)

# The parsers alone, which spares an instrumented build of the library.
set(parsers
  io/claimed_size.cpp io/columns.cpp io/file.cpp io/flow_file.cpp io/frame_list.cpp io/jpeg.cpp
  io/labels.cpp io/lines.cpp io/numbers.cpp io/region.cpp io/sequence.cpp io/table.cpp
  io/tiff.cpp io/tiff_stack.cpp io/trax.cpp io/address.cpp io/warning.cpp
  vision/checks.cpp vision/cascade/model_file.cpp vision/cascade/scaled_cascade.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_library(fuzz_parsers STATIC ${parsers})
target_link_libraries(fuzz_parsers
  PUBLIC kcf_settings PRIVATE JPEG::JPEG PkgConfig::IO_LIBRARIES PkgConfig::PUGIXML)
set_target_properties(fuzz_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(fuzz_entry OBJECT entry.cpp)
target_link_libraries(fuzz_entry PUBLIC kcf_settings)

add_custom_target(fuzzers)
file(GLOB names RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/seeds seeds/*)
foreach(name IN LISTS names)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_entry fuzz_parsers)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

find_package(pugixml REQUIRED)
add_library(fuzz_fill OBJECT
  ${PROJECT_SOURCE_DIR}/src/apps/fill/cvat.cpp ${PROJECT_SOURCE_DIR}/src/apps/fill/mot_rows.cpp)
set_target_properties(fuzz_fill PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(fuzz_fill PUBLIC kcf_settings pugixml::pugixml)
target_link_libraries(fuzz_cvat PRIVATE fuzz_fill)

# It runs the trackers that it loads.
target_link_libraries(fuzz_saved PRIVATE kcf_objects)
target_include_directories(fuzz_saved PRIVATE ${PROJECT_SOURCE_DIR}/tests)
