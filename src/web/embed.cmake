# cmake -DOUTPUT=FILE.c -DFOLDER=DIR -P embed.cmake: writes what files.h declares.

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(text "#include \"web/files.h\"\n\nconst struct page_file page_files[] = {\n")
foreach(name ${names})
  file(READ ${FOLDER}/${name} digits HEX)
  file(SIZE ${FOLDER}/${name} length)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND text "{\"${name}\", (const unsigned char[]){${bytes}}, ${length}},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}{0}};\n")
