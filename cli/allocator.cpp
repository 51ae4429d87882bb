// Routes `new` and `delete` to mimalloc, in LibTorch too. Linking it is not enough: conda-forge builds it
// without replacing `malloc`.
#include <mimalloc-new-delete.h>
