// Layers and models with parameters. They run in evaluation mode, on float32, and their own dims are static.
#pragma once

#include "dimtag/module/attention.hpp"
#include "dimtag/module/base.hpp"
#include "dimtag/module/conformer.hpp"
#include "dimtag/module/linear.hpp"
#include "dimtag/module/lstm.hpp"
#include "dimtag/module/norm.hpp"
#include "dimtag/module/transformer.hpp"
