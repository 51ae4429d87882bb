# The wheel's folder dimfuzz.home, which is laid out like any other installation. pyproject.toml has the rest.
#
# Workers run from the copy of the Python code in there, and not from site-packages. So an interpreter that
# --python names sees none of this environment's other packages.
set(home dimfuzz.home)
# A manylinux system's libstdc++ is too old for C++23.
target_link_options(dimfuzz PRIVATE -static-libstdc++ -static-libgcc)
# For auditwheel, which copies the libraries that it finds there into the wheel.
set_target_properties(dimfuzz PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dimfuzz DESTINATION ${home}/bin)
install(DIRECTORY targets/python corpus/known docs DESTINATION ${home}/share/dimfuzz
  PATTERN __pycache__ EXCLUDE PATTERN *.egg-info EXCLUDE)
