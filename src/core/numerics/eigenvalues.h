// Apart from eigen.h, since it is slow to compile and few files need it.
#pragma once
#pragma GCC system_header

#include "eigen.h"
// After the settings there.
#include <Eigen/Eigenvalues>
