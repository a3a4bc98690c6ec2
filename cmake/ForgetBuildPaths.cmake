# For CPack. An archive goes to other machines, so it keeps only relative paths.

file(GLOB_RECURSE files ${CPACK_TEMPORARY_DIRECTORY}/*/pinnaBuildPaths.cmake)
if(files)
  file(REMOVE ${files})
endif()

file(GLOB_RECURSE files ${CPACK_TEMPORARY_DIRECTORY}/*)
list(FILTER files INCLUDE REGEX "/bin/pinna$|/libpinna\\.so")
foreach(file IN LISTS files)
  if(IS_SYMLINK ${file})
    continue()
  endif()
  file(READ_ELF ${file} RPATH rpath RUNPATH runpath)
  set(paths ${rpath} ${runpath})
  list(FILTER paths INCLUDE REGEX "^\\$ORIGIN")
  list(JOIN paths : paths)
  file(RPATH_SET FILE ${file} NEW_RPATH ${paths})
endforeach()
