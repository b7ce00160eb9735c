// Compiled with flags that let the compiler reorder additions, as Intel's does by default.

#include "templat/parallel/exact_sum.hpp"

int main() { return templat::detail::additions_are_exact() ? 1 : 0; }
