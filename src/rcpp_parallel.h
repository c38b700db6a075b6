// RcppParallel 5.1.6 uses what C++17 deprecates; as a system header it does so quietly.
#pragma once
#pragma GCC system_header

#include <RcppParallel.h>
