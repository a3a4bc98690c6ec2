# Writes page.inc, the web page with its style and its scripts, as one string literal.
function(pinna_join_page_files result)
  set(joined "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} part)
    string(APPEND joined "${part}\n")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

pinna_join_page_files(page page.html)
pinna_join_page_files(page_style base.css start.css editor.css)
# The scripts share one scope. The last one starts the page.
pinna_join_page_files(page_script
  elements.js api.js words.js segments.js draft.js storage.js rows.js marks.js player.js typing.js
  speakers.js search.js exporting.js settings.js transcribing.js microphone.js keys.js screens.js)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
