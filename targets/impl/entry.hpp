// The macros in which the files of ops/ say how to call dimtag. An entry is the C++ expression that a user
// would write, with a reader of `Call` for each argument:
//
//   BIND("cumsum", dt::cumsum(arg.tensor("source"), arg.dim("spatial_dim")));
//
// Those files are compiled twice. As code, an entry runs a step. With DIMFUZZ_ENTRIES_AS_TEXT, which needs no
// LibTorch, it is a string in which `export` puts the step's arguments in the place of the readers. So an
// entry may use only dimtag, the readers and parts, and a `value_or` must repeat dimtag's own default.
//
//   BIND(op, call)                     An op
//   BIND_RETURNING(returns, op, call)  One whose results a structured binding cannot take; see `Returns`
//   BIND_CLASS(op, call)               An op that makes a module, which then gets the step's `parameters`
//   BIND_METHOD(op, Class, call)       What an op does if its `module` is of that class
//   PART(name, Type, expression)       A piece that several entries share, as `name(arg)`
#pragma once

#ifdef DIMFUZZ_ENTRIES_AS_TEXT

#include "targets/impl/call_texts.hpp"

namespace dimfuzz::impl {
using Entries = CallTexts;
}

#define BIND(op, ...) entries.ops[op] = {#__VA_ARGS__}
#define BIND_RETURNING(returns, op, ...) entries.ops[op] = {#__VA_ARGS__, returns}
#define BIND_CLASS(op, ...) entries.ops[op] = {#__VA_ARGS__}
#define BIND_METHOD(op, Class, ...) entries.methods[{op, #Class}] = {#__VA_ARGS__}
#define PART(name, Type, ...) entries.add_part(#name, #__VA_ARGS__)

#else

#include "targets/impl/modules.hpp"
#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {
using Entries = Bindings;
}

#define BIND(op, ...) entries[op] = +[](const Call& arg) -> Results { return __VA_ARGS__; }
#define BIND_RETURNING(returns, op, ...) BIND(op, __VA_ARGS__)
#define BIND_CLASS(op, ...) BIND(op, with_parameters(__VA_ARGS__, arg))
#define BIND_METHOD(op, Class, ...) \
  add_method(entries[op], typeid(Class), #__VA_ARGS__, [](const Call& arg) -> Results { return __VA_ARGS__; })
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define PART(name, Type, ...) static constexpr auto name = [](const Call& arg) -> Type { return __VA_ARGS__; }

#endif
