// Tensors whose axes are named and may be ragged. This header includes the whole library.
#pragma once

#include "dimtag/cache.hpp"
#include "dimtag/dim.hpp"
#include "dimtag/dims.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/encoding.hpp"
#include "dimtag/error.hpp"
#include "dimtag/index.hpp"
#include "dimtag/mask.hpp"
#include "dimtag/order.hpp"
#include "dimtag/packing.hpp"
#include "dimtag/reduce.hpp"
#include "dimtag/sequence.hpp"
#include "dimtag/shape.hpp"
#include "dimtag/tensor.hpp"
