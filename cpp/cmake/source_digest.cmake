# cmake -DTEMPLATE=in -DOUTPUT=out -P source_digest.cmake
#
# Fills in @digest@ with a digest of the sources of the browser module. The module and the Python
# extension both carry it, so that `pdmcore export` can tell a module that is out of date.
set(root ${CMAKE_CURRENT_LIST_DIR}/../..)
set(digest "")
foreach(folder cpp/include cpp/src web)
  file(GLOB_RECURSE sources ${root}/${folder}/*)
  list(FILTER sources INCLUDE REGEX "/[a-z][^/]*\\.(cpp|css|h|hpp|html|js|ts)$")
  foreach(source ${sources})
    file(SHA256 ${source} one)
    string(SHA256 digest "${digest}${one}")
  endforeach()
endforeach()
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
