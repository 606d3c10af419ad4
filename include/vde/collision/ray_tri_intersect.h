// ViewDesignEngine's include line for ray-triangle queries. See gjk.h. SPDX-License-Identifier: MIT OR Apache-2.0
#include "gjk.h"
